package io.flussnative.flink.lookup;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flussnative.flink.testing.Diagnostics;
import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code 'lookup.cache' = 'FULL'}. */
class FullCacheIT extends LookupTest {
    private static final String MODE = "scan.native.mode";

    @Test
    @EveryJar
    void theSubtasksShareOneCopyOfTheColumnsInUseAndThePlanSaysSo() {
        TestTable table =
                table("wide STRING, id BIGINT, v STRING")
                        .primaryKey("id")
                        .buckets(3)
                        .option("lookup.cache", "FULL")
                        .create();
        TestTable probes = table("id BIGINT").buckets(3).create();
        List<Row> rows = numbered(0, 1000);
        table.write(
                rows.stream().map(it -> Row.join(Row.of("x".repeat(2000)), it)).collect(toList()));
        probes.write(ids(0, 1000));
        Query query = joinById(probes, table.toString()).parallelism(3);

        Job job = query.start(NATIVE).expect(rows);

        assertAnsweredFromMemory(job);
        assertThat(count(job, "hitCount")).isEqualTo(1000);
        assertThat(Diagnostics.liveReaders()).as("three sources and one cache").isEqualTo(4);
        assertThat(gauge(job, "numCachedRecords")).isEqualTo(1000);
        assertThat(gauge(job, "numCachedBytes")).isBetween(40_000L, 200_000L);
        assertThat(gauge(job, "pendingChanges")).isZero();
        assertThat(gauge(job, "stalenessMillis")).isNotNegative();
        assertThat(query.explain(NATIVE))
                .containsPattern("LookupJoin\\(table=.*cache=\\[native: id, v]");
        sql("SELECT id, v FROM %s", table).start(NATIVE).expect(rows).assertNative();
        job.end();
        Wait.until(
                "the cache's thread to end",
                () ->
                        Thread.getAllStackTraces().keySet().stream()
                                .noneMatch(it -> it.getName().startsWith("Native cache")));
    }

    @Test
    void aBatchJobJoinsFromMemoryToo() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        table.write(numbered(0, 10));
        Query query =
                sql(
                                "SELECT p.id, d.v FROM (SELECT CAST(id AS BIGINT) AS id, PROCTIME() AS now FROM (VALUES 1, 2) t(id)) p JOIN %s FOR SYSTEM_TIME AS OF p.now AS d ON p.id = d.id",
                                Way.FULL_CACHE.of(table))
                        .batch();

        assertAnsweredFromMemory(query.start(NATIVE).awaitEnd().expect(numbered(1, 3)));
        assertThat(query.explain(NATIVE)).contains("cache=[native: id, v]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyTypeOfValueComesBackAsWritten(boolean reuse) {
        RandomData data = new RandomData(reuse ? 1 : 2);
        String columns =
                RandomData.columnsOf(RandomData.SCALARS)
                        + ", a ARRAY<STRING>, m MAP<STRING, INT>, r ROW<x STRING, y ARRAY<DECIMAL(20, 2)>>";
        TestTable table = table("id BIGINT, " + columns).primaryKey("id").create();
        TestTable probes = table("id BIGINT").create();
        Iterator<Row> values = data.rows(Rows.type(columns), 100).iterator();
        List<Row> rows =
                table.write(
                        ids(0, 100).stream()
                                .map(it -> Row.join(it, values.next()))
                                .collect(toList()));
        probes.write(ids(0, 100));

        assertAnsweredFromMemory(
                join("d.*", probes, Way.FULL_CACHE.of(table), "p.id = d.id")
                        .objectReuse(reuse)
                        .start(NATIVE)
                        .expectInOrder(rows));
    }

    @Test
    void aSinkThatPadsTextGetsTheTextThatWasWritten() {
        TestTable table = table("id BIGINT, v CHAR(12)").primaryKey("id").create();
        TestTable probes = table("id BIGINT").create();
        table.write(Row.of(1L, "nine long"));
        probes.write(ids(1, 2));

        joinById(probes, Way.SYNCHRONOUS_FULL_CACHE.of(table))
                .objectReuse(true)
                .set("table.exec.sink.type-length-enforcer", "TRIM_PAD")
                .start(NATIVE)
                .expect(List.of(Row.of(1L, "nine long   ")));
    }

    @Test
    @EveryJar
    void partitionsComeAndGo() {
        TestTable table =
                table("id BIGINT, v STRING, region STRING, n INT")
                        .primaryKey("n", "id", "region")
                        .partitionedBy("region", "n")
                        .buckets(2)
                        .create();
        TestTable probes = table("round BIGINT, id BIGINT, region STRING").create();
        table.createPartition("north", "7");
        table.write(Row.of(1L, "first", "north", 7));
        Job job =
                join(
                                "p.round, p.region, d.v",
                                probes,
                                Way.FULL_CACHE.of(table, "client.request-timeout", "6s"),
                                "p.id = d.id AND p.region = d.region AND d.n = 7")
                        .start(NATIVE);
        List<Row> keys = List.of(Row.of(1L, "north"), Row.of(1L, "south"));
        awaitAnswer(job, probes, keys.subList(0, 1), List.of(Row.of("north", "first")));
        assertAnsweredFromMemory(job);
        awaitAnswer(job, probes, keys, List.of(Row.of("north", "first"), Row.of("south", null)));

        table.createPartition("south", "7");
        table.write(Row.of(1L, "second", "south", 7));
        List<Row> both = List.of(Row.of("north", "first"), Row.of("south", "second"));
        awaitAnswer(job, probes, keys, both);
        awaitAnswerFromMemory(job, probes, keys, both);

        for (String region : List.of("north", "south")) {
            table.dropPartition(region, "7");
        }
        job.await("the rows to go", () -> gauge(job, "numCachedRecords") == 0);
        awaitAnswer(job, probes, keys, List.of(Row.of("north", null), Row.of("south", null)));

        table.createPartition("south", "7");
        table.write(Row.of(1L, "third", "south", 7));
        awaitAnswerFromMemory(job, probes, keys.subList(1, 2), List.of(Row.of("south", "third")));
    }

    private void awaitAnswerFromMemory(
            Job job, TestTable probes, List<Row> keys, List<Row> expected) {
        job.await(
                "an answer from memory",
                () -> {
                    long misses = count(job, "missCount");
                    awaitAnswer(job, probes, keys, expected);
                    return count(job, "missCount") == misses;
                });
    }

    @Test
    void columnsAreAddedBeforeAndWhileTheJobRuns() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        TestTable probes = table("round BIGINT, id BIGINT").create();
        table.write(numbered(0, 1));
        table.awaitSnapshot();
        table.addColumn("n", "INT");
        table.write(numbered(1, 2, 10));
        Job job =
                join("p.round, d.v, d.n", probes, Way.FULL_CACHE.of(table), "p.id = d.id")
                        .start(NATIVE);
        awaitAnswer(job, probes, ids(0, 2), List.of(Row.of("v0", null), Row.of("v1", 10)));

        table.addColumn("later", "STRING");
        table.write(numbered(0, 1, 20, "unused"));

        awaitAnswer(job, probes, ids(0, 2), List.of(Row.of("v0", 20), Row.of("v1", 10)));
        assertAnsweredFromMemory(job);
    }

    @Test
    void aChangelogWithoutOldRowsIsFollowedToo() {
        TestTable table =
                table(ID_AND_VALUE)
                        .primaryKey("id")
                        .option("table.changelog.image", "WAL")
                        .create();
        TestTable probes = table("round BIGINT, id BIGINT").create();
        table.write(numbered(0, 2));
        Job job =
                join("p.round, p.id, d.v", probes, Way.FULL_CACHE.of(table), "p.id = d.id")
                        .start(NATIVE);
        awaitAnswer(job, probes, ids(0, 2), numbered(0, 2));

        table.write(concat(List.of(Row.of(0L, "new")), deleted(numbered(1, 2))));

        awaitAnswer(job, probes, ids(0, 2), List.of(Row.of(0L, "new"), Row.of(1L, null)));
        assertAnsweredFromMemory(job);
    }

    @Test
    void aTableThatOutgrowsItsBudgetIsLookedUpOnTheServers() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        TestTable probes = table("id BIGINT").create();
        List<Row> rows = table.write(Rows.wide(0, 100));
        probes.write(ids(0, 100));
        Query query = joinById(probes, Way.FULL_CACHE.of(table, "lookup.native.memory", "1 mb"));
        Job job = query.start(NATIVE).expectInOrder(rows);
        assertAnsweredFromMemory(job);

        List<Row> more = table.write(Rows.wide(100, 1500));
        job.await("the cache to give up", () -> !Logs.containing("ask the servers").isEmpty());
        probes.write(ids(100, 1500));

        job.expectInOrder(concat(rows, more));
        assertThat(Logs.containing("ask the servers"))
                .singleElement()
                .asString()
                .contains("WARN", table.toString(), "1 MB of 'lookup.native.memory'");
        assertThat(count(job, "missCount")).isEqualTo(1400);
        assertThat(gauge(job, "numCachedBytes")).isZero();
        assertThat(query.set(MODE, "require").start(NATIVE).awaitFailure())
                .contains("NativeReadRequiredException", "lookup.native.memory");
    }

    @Test
    void aCacheThatHasLostTouchWithItsLogAnswersNothingUntilItIsBack() {
        TestTable table =
                table(ID_AND_VALUE).primaryKey("id").buckets(Fluss.SHARED_SERVERS).create();
        TestTable probes = table("round BIGINT, id BIGINT").replicated().create();
        table.write(numbered(0, 10));
        Job job =
                join(
                                "p.round, p.id, d.v",
                                probes,
                                Way.FULL_CACHE.of(table, "client.request-timeout", "3s"),
                                "p.id = d.id")
                        .start(NATIVE);
        awaitAnswer(job, probes, ids(0, 10), numbered(0, 10));

        fluss().withoutTabletServer(
                        1,
                        () -> {
                            job.await(
                                    "the warning",
                                    () ->
                                            !Logs.containing("has not been level with its log")
                                                    .isEmpty());
                            assertThat(gauge(job, "stalenessMillis")).isGreaterThan(2500);
                            long hits = count(job, "hitCount");
                            long misses = count(job, "missCount");
                            probes.write(Row.of(0L, 1L));
                            job.await("a look-up", () -> count(job, "missCount") > misses);
                            assertThat(count(job, "hitCount")).isEqualTo(hits);
                        });

        table.write(deleted(numbered(0, 1)));
        awaitAnswerFromMemory(
                job, probes, ids(0, 10), concat(List.of(Row.of(0L, null)), numbered(1, 10)));
        job.await("the message", () -> !Logs.containing("has caught up with its log").isEmpty());
    }

    @Test
    void aDroppedTableAnswersNoMore() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        TestTable probes = table("id BIGINT").create();
        probes.write(ids(0, 1));
        List<Row> rows = table.write(numbered(0, 1));
        Job job =
                joinById(probes, Way.FULL_CACHE.of(table, "client.request-timeout", "6s"))
                        .start(NATIVE)
                        .expect(rows);

        table.drop();

        job.await("the cache to give up", () -> !Logs.containing("ask the servers:").isEmpty());
        job.await("the rows to go", () -> gauge(job, "numCachedRecords") == 0);
    }

    @Test
    void withoutNativeCodeTheJoinAsksTheServersAndSaysWhy(@TempDir Path directory)
            throws IOException {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        TestTable probes = table("id BIGINT").create();
        List<Row> rows = table.write(numbered(0, 10));
        probes.write(ids(0, 10));
        String blocked = Files.createFile(directory.resolve("a-file")).resolve("lib").toString();
        Query unknown = joinById(probes, Way.FULL_CACHE.of(table, "client.from-the-future", "1"));

        unknown.start(NATIVE).expectInOrder(rows);
        joinById(probes, Way.FULL_CACHE.of(table))
                .set("scan.native.library-dir", blocked)
                .inOwnClassLoader()
                .start(NATIVE)
                .expectInOrder(rows);
        joinById(probes, Way.FULL_CACHE.of(table))
                .set(MODE, "off")
                .start(NATIVE)
                .expectInOrder(rows);

        assertThat(String.join("\n", Logs.containing("ask the servers")))
                .contains("client.from-the-future", "a-file", "is 'off'");
        assertThat(unknown.explain(NATIVE))
                .contains("cache=[none: the native reader does not know the option");
    }

    @Test
    void aLookUpThatInsertsCannotHaveAFullCache() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        Query query =
                joinById(
                        table("id BIGINT").create(),
                        Way.FULL_CACHE.of(table, "lookup.insert-if-not-exists", "true"));

        assertThatThrownBy(() -> query.start(NATIVE))
                .hasStackTraceContaining("cannot have both 'lookup.insert-if-not-exists' and");
    }
}
