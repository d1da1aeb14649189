package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Bid;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** Nexmark q2: the bids on one auction in 123. */
final class Selection extends BidQuery {
    Selection() {
        super(
                "SELECT auction, price FROM bids WHERE MOD(auction, 123) = 0",
                "bid.auction",
                "bid.price");
    }

    @Override
    String resultColumns() {
        return "auction BIGINT, price BIGINT";
    }

    @Override
    Stream<RowData> model(Stream<RowData> events) {
        return Bid.among(events)
                .filter(bid -> bid.auction % 123 == 0)
                .map(bid -> GenericRowData.of(bid.auction, bid.price));
    }
}
