package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Bid;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** Nexmark q0: every bid, unchanged. */
class PassThrough extends BidQuery {
    PassThrough() {
        super(
                "SELECT auction, bidder, price, `dateTime`, extra FROM bids",
                "bid.auction",
                "bid.bidder",
                "bid.price",
                "bid.extra");
    }

    @Override
    String resultColumns() {
        return "auction BIGINT, bidder BIGINT, price BIGINT, `dateTime` TIMESTAMP(3), extra STRING";
    }

    @Override
    Stream<RowData> model(Stream<RowData> events) {
        return Bid.among(events)
                .map(b -> GenericRowData.of(b.auction, b.bidder, b.price, b.dateTime, b.extra));
    }
}
