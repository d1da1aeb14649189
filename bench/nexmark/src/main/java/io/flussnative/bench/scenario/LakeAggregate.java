package io.flussnative.bench.scenario;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summarizingLong;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.LakeBids;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** The count, sum and greatest of the prices of each auction in the compacted Paimon table. */
final class LakeAggregate extends LakeMerge {
    private static final int AUCTION = 1;

    LakeAggregate() {
        super(Dataset.Home.PAIMON, LakeBids.Layout.COMPACTED, 1);
    }

    @Override
    String select(String table) {
        return "SELECT auction, COUNT(*), SUM(price), MAX(price) FROM "
                + table
                + " GROUP BY auction";
    }

    @Override
    String resultColumns() {
        return "auction BIGINT, bids BIGINT, total BIGINT, highest BIGINT";
    }

    @Override
    Stream<RowData> model(Stream<RowData> rows) {
        return super.model(rows)
                .collect(
                        groupingBy(
                                row -> row.getLong(AUCTION),
                                summarizingLong(row -> row.getLong(PriceChanges.PRICE))))
                .entrySet()
                .stream()
                .map(
                        it ->
                                GenericRowData.of(
                                        it.getKey(),
                                        it.getValue().getCount(),
                                        it.getValue().getSum(),
                                        it.getValue().getMax()));
    }
}
