package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.LakeBids;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** One column of the compacted Paimon table, with a tail of one key in a hundred. */
final class LakeColumn extends LakeMerge {
    LakeColumn() {
        super(Dataset.Home.PAIMON, LakeBids.Layout.COMPACTED, 1);
    }

    @Override
    String select(String table) {
        return "SELECT price FROM " + table;
    }

    @Override
    String resultColumns() {
        return "price BIGINT";
    }

    @Override
    Stream<RowData> model(Stream<RowData> rows) {
        return super.model(rows).map(row -> GenericRowData.of(row.getLong(PriceChanges.PRICE)));
    }
}
