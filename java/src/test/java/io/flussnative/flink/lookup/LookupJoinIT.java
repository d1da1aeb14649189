package io.flussnative.flink.lookup;

import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static io.flussnative.flink.testing.Side.STOCK;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.Savepoint;
import io.flussnative.flink.testing.Side;
import io.flussnative.flink.testing.TestTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way to look up gives the rows that were written. */
class LookupJoinIT extends LookupTest {
    private static final String SHORT_WAIT = "client.lookup.batch-timeout";

    @Test
    @EveryJar
    void everyTypeCanBeAKeyAPrefixOrAFurtherKey() {
        int count = RandomData.SCALARS.size();
        List<String> names = IntStream.range(0, count).mapToObj(it -> "c" + it).collect(toList());
        String columns = RandomData.columnsOf(RandomData.SCALARS);
        String[] key = names.toArray(new String[0]);
        String[] longerKey = Stream.concat(names.stream(), Stream.of("id")).toArray(String[]::new);
        String all = columns + ", id BIGINT, v STRING";
        TestTable byKey = table(all).primaryKey(key).buckets(2).create();
        TestTable byPrefix = table(all).primaryKey(longerKey).buckets(2, key).create();
        TestTable byId = table(all).primaryKey("id").create();
        TestTable probes = table(all).create();
        List<Row> keys = withoutNulls(columns, 80);
        List<Row> rows =
                IntStream.range(0, keys.size())
                        .mapToObj(it -> Row.join(keys.get(it), Row.of((long) it, "v" + it)))
                        .collect(toList());
        List<TestTable> tables = List.of(byKey, byPrefix, byId);
        // A third comes from a snapshot, a third from the log, and the rest is missing.
        tables.forEach(it -> it.write(rows.subList(0, 30)));
        tables.forEach(TestTable::awaitSnapshot);
        fluss().pauseSnapshots();
        tables.forEach(it -> it.write(rows.subList(30, 60)));
        probes.write(rows);

        String equal = names.stream().map(it -> "p." + it + " = d." + it).collect(joining(" AND "));
        List<Row> expected =
                LongStream.range(0, rows.size())
                        .mapToObj(it -> it < 60 ? "v" + it : null)
                        .map(it -> Row.of(it, it, it))
                        .collect(toList());
        for (Way way : List.of(Way.ASYNCHRONOUS, Way.SYNCHRONOUS_FULL_CACHE)) {
            Job job =
                    sql(
                                    "SELECT a.v, b.v, c.v FROM (SELECT *, PROCTIME() AS now FROM %s) p"
                                            + " LEFT JOIN %s FOR SYSTEM_TIME AS OF p.now AS a ON %s"
                                            + " LEFT JOIN %s FOR SYSTEM_TIME AS OF p.now AS b ON %s"
                                            + " LEFT JOIN %s FOR SYSTEM_TIME AS OF p.now AS c ON %s AND p.id = c.id",
                                    probes,
                                    way.of(byKey),
                                    equal.replace("d.", "a."),
                                    way.of(byPrefix),
                                    equal.replace("d.", "b."),
                                    way.of(byId),
                                    equal.replace("d.", "c."))
                            .start(NATIVE)
                            .expectInOrder(expected);
            if (way.isFull()) {
                assertAnsweredFromMemory(job);
            }
        }
    }

    private static List<Row> withoutNulls(String columns, int count) {
        List<Row> drawn = new RandomData(29).rows(Rows.type(columns), 10 * count);
        List<Row> rows =
                Stream.generate(() -> new Row(drawn.get(0).getArity()))
                        .limit(count)
                        .collect(toList());
        for (int column = 0; column < drawn.get(0).getArity(); column++) {
            int position = column;
            Iterator<Object> values =
                    drawn.stream()
                            .map(it -> it.getField(position))
                            .filter(Objects::nonNull)
                            .iterator();
            rows.forEach(it -> it.setField(position, values.next()));
        }
        return rows;
    }

    @Test
    void aFurtherKeyOfBytesOrOfAnArrayMatchesThoughStockFindsNothing() {
        String columns = "id BIGINT, b BYTES, a ARRAY<INT>, v STRING";
        TestTable table = table(columns).primaryKey("id").create();
        TestTable probes = table(columns).create();
        Row row = Row.of(1L, new byte[] {1, 2}, new Integer[] {3, null}, "found");
        table.write(row);
        probes.write(
                row,
                Row.of(1L, new byte[] {1}, new Integer[] {3, null}, ""),
                Row.of(1L, new byte[] {1, 2}, new Integer[] {3}, ""));
        String condition = "p.id = d.id AND p.b = d.b AND p.a = d.a";
        Row nothing = new Row(1);

        join("d.v", probes, table.toString(), condition)
                .start(STOCK)
                .expectInOrder(List.of(nothing, nothing, nothing));
        for (Way way : List.of(Way.ASYNCHRONOUS, Way.FULL_CACHE)) {
            join("d.v", probes, way.of(table), condition)
                    .start(NATIVE)
                    .expectInOrder(List.of(Row.of("found"), nothing, nothing));
        }
    }

    /** With stock's wait for each row or each hundred, these jobs would outlast the test. */
    @ParameterizedTest
    @EnumSource(names = {"ASYNCHRONOUS", "SYNCHRONOUS", "PARTIAL_CACHE"})
    void noKeyWaitsForATimerAndOrderAndOperatorsAreStocks(Way way) {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").buckets(4).create();
        TestTable probes = table("id BIGINT").create();
        List<Row> rows = table.write(numbered(0, 3000));
        probes.write(ids(0, 3000));
        // Without this capacity, a hundred asynchronous look-ups would share each wait.
        Query query =
                joinById(probes, way.of(table)).set("table.exec.async-lookup.buffer-capacity", "2");

        Job job = query.start(NATIVE).expectInOrder(rows);

        assertThat(job.operatorIds).isEqualTo(query.operatorIds(STOCK));
    }

    /** Stock's connector 0.9.1 would wait for these keys without end. */
    @ParameterizedTest
    @ValueSource(strings = {"", " AND d.n = 1"})
    @Tag("connector-0.9")
    void aPartitionThatIsDroppedOrMadeAgainHoldsNoKeyUp(String restOfTheKey) {
        TestTable table =
                table("id BIGINT, n INT, region STRING, v STRING")
                        .primaryKey("id", "n", "region")
                        .partitionedBy("region")
                        .buckets(2, "id")
                        .create();
        TestTable probes = table("round BIGINT, region STRING").create();
        List<Row> keys = List.of(Row.of("north"), Row.of("south"));
        List.of("north", "south").forEach(table::createPartition);
        table.write(Row.of(1L, 1, "north", "first"), Row.of(1L, 1, "south", "second"));
        Job job =
                join(
                                "p.round, d.v",
                                probes,
                                table.toString(),
                                "d.id = 1 AND p.region = d.region" + restOfTheKey)
                        .start(NATIVE);
        awaitAnswer(job, probes, keys, List.of(Row.of("first"), Row.of("second")));

        List.of("north", "south").forEach(table::dropPartition);
        table.createPartition("south");
        table.write(Row.of(1L, 1, "south", "third"));

        awaitAnswer(job, probes, keys, List.of(new Row(1), Row.of("third")));
    }

    @Test
    void aWaitThatTheUserHasSetStillApplies() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        TestTable probes = table("id BIGINT").create();
        List<Row> rows = table.write(numbered(0, 6));
        probes.write(ids(0, 1));
        Job job = joinById(probes, Way.SYNCHRONOUS.of(table, SHORT_WAIT, "500ms")).start(NATIVE);
        job.awaitRows(1);
        long start = System.nanoTime();

        probes.write(ids(1, 6));
        job.expectInOrder(rows);

        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .isGreaterThan(Duration.ofSeconds(2));
    }

    @Test
    @EveryJar
    void joinsFollowUpdatesAndDeletesThroughAFailoverAndAServerRestart() {
        TestTable table =
                table("id BIGINT, part BIGINT, v STRING")
                        .primaryKey("id", "part")
                        .buckets(4, "id")
                        .create();
        TestTable probes = table("round BIGINT, id BIGINT").create();
        table.write(version(0));
        String from = " LEFT JOIN %s FOR SYSTEM_TIME AS OF p.now AS ";
        // Part 0 of each id is only ever updated. Part 1 is deleted in each odd version.
        Job job =
                sql(
                                "SELECT p.round, p.id, asked.v, cached.v, prefixed.v FROM (SELECT *, CAST(id / 1000 AS BIGINT) AS part, PROCTIME() AS now FROM %s) p"
                                        + (from
                                                + "asked ON p.id = asked.id AND p.part = asked.part")
                                        + (from
                                                + "cached ON p.id = cached.id AND p.part = cached.part")
                                        + (from + "prefixed ON p.id = prefixed.id"),
                                probes,
                                table,
                                Way.FULL_CACHE.of(table),
                                Way.FULL_CACHE.of(table))
                        .restarting(1)
                        .start(NATIVE);
        List<Row> keys = ids(0, 20);
        CompletableFuture<Void> updates =
                CompletableFuture.runAsync(
                        () -> IntStream.rangeClosed(1, 60).forEach(it -> table.write(version(it))));
        job.await(
                "the updates",
                () -> {
                    probes.write(
                            keys.stream().map(it -> Row.join(Row.of(0L), it)).collect(toList()));
                    return updates.isDone();
                });
        updates.join();
        awaitAnswer(job, probes, keys, answer(60));

        job.checkpoint();
        table.write(version(61));
        job.failAtNextRow(() -> probes.write(Row.of(0L, 0L)));
        awaitAnswer(job, probes, keys, answer(61));
        fluss().cluster().stopTabletServer(1);
        fluss().cluster().startTabletServer(1);
        table.write(version(62));
        awaitAnswer(job, probes, keys, answer(62));

        assertThat(job.rows())
                .allSatisfy(
                        row ->
                                IntStream.of(2, 3, 4)
                                        .forEach(
                                                it ->
                                                        assertThat((String) row.getField(it))
                                                                .startsWith(
                                                                        row.getField(1) + ".")));
        assertThat(count(job, "hitCount")).isPositive();
    }

    private static List<Row> version(int version) {
        List<Row> rows = new ArrayList<>();
        for (long id = 0; id < 20; id++) {
            rows.add(Row.of(id, 0L, id + ".0 of " + version));
            rows.add(
                    Row.ofKind(
                            version % 2 == 0 ? RowKind.INSERT : RowKind.DELETE,
                            id,
                            1L,
                            id + ".1 of " + version));
        }
        return rows;
    }

    private static List<Row> answer(int version) {
        return version(version).stream()
                .filter(it -> it.getKind() == RowKind.INSERT)
                .map(
                        it ->
                                Row.of(
                                        it.getField(0),
                                        it.getField(0) + ".0 of " + version,
                                        it.getField(0) + ".0 of " + version,
                                        it.getField(2)))
                .collect(toList());
    }

    @Test
    @EveryJar
    void aSavepointWithRowsInFlightGoesFromStockToOursAndBack() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").buckets(2).create();
        TestTable probes = table("id BIGINT, mark STRING").create();
        table.write(numbered(0, 100));
        List<Row> written =
                LongStream.range(0, 60_000)
                        .mapToObj(it -> Row.of(it % 100, "in flight " + it))
                        .collect(toList());
        probes.write(written);
        Function<String, Query> query = it -> join("p.mark, d.v", probes, it, "p.id = d.id");
        // One key at a time keeps the join's queue full, and the backlog from running out.
        String slow =
                table.with(
                        "client.lookup.max-batch-size",
                        "1",
                        "client.lookup.max-inflight-requests",
                        "1");

        List<Row> rows = new ArrayList<>();
        Savepoint savepoint = null;
        for (Side side : List.of(STOCK, NATIVE)) {
            Job job =
                    query.apply(side == STOCK ? table.toString() : slow)
                            .from(savepoint)
                            .start(side);
            job.awaitRows(1);
            savepoint = job.stopWithSavepointThatMentions("in flight ");
            rows.addAll(job.rows());
        }

        List<Row> rest =
                written.stream()
                        .skip(rows.size())
                        .map(it -> Row.of(it.getField(1), "v" + it.getField(0)))
                        .collect(toList());
        assertThat(Rows.project(rows, 0))
                .isEqualTo(Rows.project(written.subList(0, rows.size()), 1));
        query.apply(table.with(SHORT_WAIT, "1ms")).from(savepoint).start(STOCK).expectInOrder(rest);
        query.apply(Way.FULL_CACHE.of(table)).from(savepoint).start(NATIVE).expectInOrder(rest);
    }
}
