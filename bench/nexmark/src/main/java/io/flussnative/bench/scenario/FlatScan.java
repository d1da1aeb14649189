package io.flussnative.bench.scenario;

import io.flussnative.bench.data.FlatBids;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** Every row and column of a flat table of bids. */
abstract class FlatScan extends ModelledQuery {
    @Override
    String select(String table) {
        return "SELECT * FROM " + table;
    }

    @Override
    String resultColumns() {
        return FlatBids.COLUMNS;
    }

    @Override
    Stream<RowData> model(Stream<RowData> rows) {
        return rows;
    }
}
