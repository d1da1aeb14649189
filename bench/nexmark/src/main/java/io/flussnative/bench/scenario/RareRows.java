package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Dataset;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** Every column of about one row in a hundred. */
final class RareRows extends FlatScan {
    /** A prime, so that each bucket has its share of the rows. */
    private static final int ONE_IN = 101;

    @Override
    Dataset dataset(long size, int seed) {
        return ManyBuckets.bids(size, seed, 4);
    }

    @Override
    String select(String table) {
        return super.select(table) + " WHERE MOD(id, " + ONE_IN + ") = 0";
    }

    @Override
    Stream<RowData> model(Stream<RowData> rows) {
        return rows.filter(row -> row.getLong(0) % ONE_IN == 0);
    }

    @Override
    boolean hasALimit() {
        return false;
    }
}
