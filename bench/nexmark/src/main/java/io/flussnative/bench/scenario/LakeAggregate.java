package io.flussnative.bench.scenario;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summarizingLong;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.LakeBids;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** The count, sum and greatest of the prices in the compacted Paimon table, by group. */
final class LakeAggregate extends LakeMerge {
    private static final int AUCTION = 1;

    private final String key;
    private final LongUnaryOperator keyOfAuction;

    private LakeAggregate(String key, LongUnaryOperator keyOfAuction) {
        super(Dataset.Home.PAIMON, LakeBids.Layout.COMPACTED, 1);
        this.key = key;
        this.keyOfAuction = keyOfAuction;
    }

    /** A group has about fifteen rows, so much of the work is in Flink's last phase. */
    static LakeAggregate byAuction() {
        return new LakeAggregate("auction", auction -> auction);
    }

    static LakeAggregate inAThousandGroups() {
        return new LakeAggregate("CAST(MOD(auction, 1000) AS BIGINT)", auction -> auction % 1000);
    }

    @Override
    String select(String table) {
        return String.format(
                "SELECT %s, COUNT(*), SUM(price), MAX(price) FROM %s GROUP BY %1$s", key, table);
    }

    @Override
    String resultColumns() {
        return "auctions BIGINT, bids BIGINT, total BIGINT, highest BIGINT";
    }

    @Override
    Stream<RowData> model(Stream<RowData> rows) {
        return super.model(rows)
                .collect(
                        groupingBy(
                                row -> keyOfAuction.applyAsLong(row.getLong(AUCTION)),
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
