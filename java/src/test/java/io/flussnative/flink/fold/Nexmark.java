package io.flussnative.flink.fold;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.types.Row;

/** A small stream of events like Nexmark's, three of its queries, and their results. */
public final class Nexmark {
    private static final int EVENTS = 3000;
    private static final int EVENTS_PER_SECOND = 50;
    private static final List<String> STATES = List.of("OR", "ID", "CA", "WA");

    public final TestTable table;
    public final List<Row> events = new ArrayList<>();

    public Nexmark(Function<String, TableSpec> tables) {
        table =
                tables.apply(
                                "kind INT, person ROW<id BIGINT, name STRING, state STRING, t TIMESTAMP(3)>,"
                                        + " auction ROW<id BIGINT, seller BIGINT, category BIGINT, t TIMESTAMP(3)>, bid ROW<auction BIGINT, price BIGINT, extra STRING, t TIMESTAMP(3)>")
                        .computedTime(
                                "ts",
                                "CASE WHEN `kind` = 0 THEN `person`.`t` WHEN `kind` = 1 THEN `auction`.`t` ELSE `bid`.`t` END")
                        .watermark("ts", "`ts` - INTERVAL '4' SECOND")
                        .create();
        Random random = new Random(0);
        for (long i = 0; i < EVENTS; i++) {
            LocalDateTime time = FoldTest.NOON.plusSeconds(i / EVENTS_PER_SECOND);
            if (i % 10 == 0) {
                events.add(
                        Row.of(
                                0,
                                Row.of(i / 10, "p" + i, STATES.get(random.nextInt(4)), time),
                                null,
                                null));
            } else if (i % 10 < 4) {
                events.add(
                        Row.of(
                                1,
                                null,
                                Row.of(
                                        i,
                                        i / 10 + 30 - random.nextInt(90),
                                        10L + random.nextInt(2),
                                        time),
                                null));
            } else {
                events.add(
                        Row.of(
                                2,
                                null,
                                null,
                                Row.of((long) random.nextInt(40), i, "extra" + i, time)));
            }
        }
        // No query keeps this event, and yet it must close every window.
        events.add(Row.of(3, null, null, Row.of(0L, 0L, "", FoldTest.NOON.plusDays(1))));
    }

    /** The queries q3, q5 and q8, for the table under that name. */
    public static List<String> queries(String table) {
        String views =
                String.format(
                        "WITH person AS (SELECT e.person.id, e.person.name, e.person.state, ts FROM %1$s e WHERE kind = 0),"
                                + " auction AS (SELECT e.auction.id, e.auction.seller, e.auction.category, ts FROM %1$s e WHERE kind = 1),"
                                + " bid AS (SELECT e.bid.auction, ts FROM %1$s e WHERE kind = 2)",
                        table);
        String tumble =
                "window_start AS opens, window_end AS closes FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '10' SECOND))";
        return List.of(
                views
                        + " SELECT p.name, a.id FROM auction a JOIN person p ON a.seller = p.id WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')",
                views
                        + ", counts AS (SELECT auction, COUNT(*) AS bids, window_start AS opens, window_end AS closes"
                        + " FROM TABLE(HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND)) GROUP BY auction, window_start, window_end)"
                        + " SELECT CAST(c.auction AS STRING), c.bids FROM counts c JOIN (SELECT MAX(bids) AS most, opens, closes FROM counts GROUP BY opens, closes) top"
                        + " ON c.opens = top.opens AND c.closes = top.closes AND c.bids >= top.most",
                views
                        + " SELECT p.name, p.id FROM (SELECT id, name, "
                        + String.format(tumble, "person")
                        + " GROUP BY id, name, window_start, window_end) p"
                        + " JOIN (SELECT seller, "
                        + String.format(tumble, "auction")
                        + " GROUP BY seller, window_start, window_end) a"
                        + " ON p.id = a.seller AND p.opens = a.opens AND p.closes = a.closes");
    }

    /** The results of {@link #queries}, in the form of {@link #net}. */
    public List<List<String>> results() {
        List<Row> sellers = new ArrayList<>();
        List<Row> newSellers = new ArrayList<>();
        for (Row person : ofKind(0)) {
            List<Row> own =
                    ofKind(1).stream()
                            .filter(it -> it.getField(1).equals(person.getField(0)))
                            .collect(toList());
            own.stream()
                    .filter(it -> it.getField(2).equals(10L) && !person.getField(2).equals("WA"))
                    .forEach(it -> sellers.add(Row.of(person.getField(1), it.getField(0))));
            if (own.stream().anyMatch(it -> second(it) / 10 == second(person) / 10)) {
                newSellers.add(Row.of(person.getField(1), person.getField(0)));
            }
        }
        return Stream.of(sellers, hottestAuctions(), newSellers)
                .map(rows -> net(rows.stream().map(Row::toString)))
                .collect(toList());
    }

    private List<Row> hottestAuctions() {
        List<Row> hottest = new ArrayList<>();
        for (int opens = -8; opens < EVENTS / EVENTS_PER_SECOND; opens += 2) {
            int from = opens;
            Map<Object, Long> bids =
                    ofKind(2).stream()
                            .filter(it -> second(it) >= from && second(it) < from + 10)
                            .collect(groupingBy(it -> it.getField(0), counting()));
            long most = Collections.max(bids.values());
            bids.entrySet().stream()
                    .filter(it -> it.getValue() == most)
                    .forEach(it -> hottest.add(Row.of(it.getKey(), most)));
        }
        return hottest;
    }

    List<Row> ofKind(int kind) {
        return events.stream()
                .filter(it -> it.getField(0).equals(kind))
                .map(it -> (Row) it.getField(kind + 1))
                .collect(toList());
    }

    private static long second(Row event) {
        return Duration.between(FoldTest.NOON, (LocalDateTime) event.getField(3)).toSeconds();
    }

    /**
     * What is left of printed rows such as "+I[1]" once retractions have cancelled theirs, sorted.
     */
    public static List<String> net(Stream<String> changes) {
        Map<String, Integer> counts = new TreeMap<>();
        changes.forEach(
                it -> counts.merge(it.substring(2), it.startsWith("+") ? 1 : -1, Integer::sum));
        return counts.entrySet().stream()
                .filter(it -> it.getValue() != 0)
                .map(it -> it.getValue() + " x " + it.getKey())
                .collect(toList());
    }
}
