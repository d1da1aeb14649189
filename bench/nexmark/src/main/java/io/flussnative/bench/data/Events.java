package io.flussnative.bench.data;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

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

    private final Home home;

    private Events(String name, long size, int seed, Map<String, String> options) {
        this(name, size, seed, options, Home.LOCAL_LOG);
    }

    private Events(String name, long size, int seed, Map<String, String> options, Home home) {
        super(name, size, seed);
        this.home = home;
        this.options = options;
    }

    /** Four buckets with the same backlog. */
    public static Events even(long size, int seed) {
        return new Events("events", size, seed, Map.of("bucket.num", "4"));
    }

    /** One bucket, so that no event is ever late. */
    public static Events ordered(long size, int seed) {
        return new Events("ordered_events", size, seed, Map.of("bucket.num", "1"));
    }

    /** Four even buckets, which move to remote storage or to a lake. */
    public static Events tiered(Home home, long size, int seed) {
        Map<String, String> options =
                new HashMap<>(
                        home == Home.PAIMON
                                ? TIERED
                                : Map.of("table.log.tiered.local-segments", "1"));
        options.put("bucket.num", "4");
        return new Events("events", size, seed, options, home);
    }

    /** Statements that define the views person, auction and bid, given what stands after FROM. */
    public static List<String> views(String table) {
        List<String> views = new ArrayList<>();
        for (RowType.RowField kind : rowType(COLUMNS).getFields().subList(1, 4)) {
            String fields =
                    ((RowType) kind.getType())
                            .getFieldNames().stream()
                                    .map(
                                            field ->
                                                    field.equals("dateTime")
                                                            ? "`dateTime`"
                                                            : kind.getName() + "." + field)
                                    .collect(Collectors.joining(", "));
            views.add(
                    String.format(
                            "CREATE TEMPORARY VIEW %s AS SELECT %s FROM %s WHERE event_type = %d",
                            kind.getName(), fields, table, views.size()));
        }
        return views;
    }

    /** Eight buckets and three keys: five or more stay empty, and one holds nearly every row. */
    public static Events uneven(long size, int seed) {
        return new Events(
                "uneven_events", size, seed, Map.of("bucket.num", "8", "bucket.key", "event_type"));
    }

    @Override
    public Home home() {
        return home;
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
