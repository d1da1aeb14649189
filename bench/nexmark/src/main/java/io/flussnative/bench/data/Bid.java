package io.flussnative.bench.data;

import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** The bid in an event, with named fields. */
public final class Bid {
    private static final int COLUMN = 3;
    private static final int FIELDS = 7;

    public final long auction;
    public final long bidder;
    public final long price;
    public final StringData url;
    public final TimestampData dateTime;
    public final StringData extra;

    private Bid(RowData bid) {
        auction = bid.getLong(0);
        bidder = bid.getLong(1);
        price = bid.getLong(2);
        url = bid.getString(4);
        dateTime = bid.getTimestamp(5, 3);
        extra = bid.getString(6);
    }

    public static Stream<Bid> among(Stream<RowData> events) {
        return events.filter(event -> !event.isNullAt(COLUMN))
                .map(event -> new Bid(event.getRow(COLUMN, FIELDS)));
    }
}
