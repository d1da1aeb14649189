package io.flussnative.bench.data;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** Nexmark's event table: a person, an auction or a bid in each row, and a watermark. */
public final class Events extends Dataset {
    static final String COLUMNS =
            "event_type INT,"
                    + " person ROW<id BIGINT, name STRING, emailAddress STRING, creditCard STRING,"
                    + " city STRING, state STRING, `dateTime` TIMESTAMP(3), extra STRING>,"
                    + " auction ROW<id BIGINT, itemName STRING, description STRING,"
                    + " initialBid BIGINT, reserve BIGINT, `dateTime` TIMESTAMP(3),"
                    + " expires TIMESTAMP(3), seller BIGINT, category BIGINT, extra STRING>,"
                    + " bid ROW<auction BIGINT, bidder BIGINT, price BIGINT, channel STRING,"
                    + " url STRING, `dateTime` TIMESTAMP(3), extra STRING>";

    private final Map<String, String> options;

    private Events(String name, long size, int seed, Map<String, String> options) {
        super(name, size, seed);
        this.options = options;
    }

    /** Four buckets with the same backlog. */
    public static Events even(long size, int seed) {
        return new Events("events", size, seed, Map.of("bucket.num", "4"));
    }

    /** Eight buckets and three keys: five or more stay empty, and one holds nearly every row. */
    public static Events uneven(long size, int seed) {
        return new Events(
                "uneven_events", size, seed, Map.of("bucket.num", "8", "bucket.key", "event_type"));
    }

    @Override
    protected String columns() {
        return COLUMNS;
    }

    @Override
    protected String furtherElements() {
        return ", `dateTime` AS CASE WHEN event_type = 0 THEN person.`dateTime`"
                + " WHEN event_type = 1 THEN auction.`dateTime` ELSE bid.`dateTime` END,"
                + " WATERMARK FOR `dateTime` AS `dateTime` - INTERVAL '4' SECOND";
    }

    @Override
    public Map<String, String> options() {
        return options;
    }

    @Override
    public int writesPerFlush() {
        return 20_000;
    }

    @Override
    protected Stream<RowData> generate() {
        return EventStream.open(seed);
    }
}
