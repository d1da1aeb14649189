package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Bid;
import java.math.BigDecimal;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** Nexmark q1: every bid, with its price in euros. */
final class CurrencyConversion extends BidQuery {
    CurrencyConversion() {
        super(
                "SELECT auction, bidder, 0.908 * price, `dateTime`, extra FROM bids",
                "bid.auction",
                "bid.bidder",
                "bid.price",
                "bid.extra");
    }

    @Override
    String resultColumns() {
        return "auction BIGINT, bidder BIGINT, price DECIMAL(23, 3), `dateTime` TIMESTAMP(3),"
                + " extra STRING";
    }

    @Override
    Stream<RowData> model(Stream<RowData> events) {
        return Bid.among(events)
                .map(
                        b ->
                                GenericRowData.of(
                                        b.auction, b.bidder, euros(b.price), b.dateTime, b.extra));
    }

    private static DecimalData euros(long dollars) {
        return DecimalData.fromBigDecimal(BigDecimal.valueOf(dollars * 908, 3), 23, 3);
    }
}
