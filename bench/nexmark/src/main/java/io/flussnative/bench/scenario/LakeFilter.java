package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.LakeBids;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** All columns of one row in 101 of the compacted Paimon table. No page can be skipped. */
final class LakeFilter extends LakeMerge {
    LakeFilter() {
        super(Dataset.Home.PAIMON, LakeBids.Layout.COMPACTED, 1);
    }

    @Override
    String select(String table) {
        return super.select(table) + " WHERE MOD(id, 101) = 0";
    }

    @Override
    Stream<RowData> model(Stream<RowData> rows) {
        return super.model(rows).filter(row -> row.getLong(0) % 101 == 0);
    }
}
