package io.flussnative.flink.kernel;

import static io.flussnative.flink.testing.Rows.numbered;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flussnative.cluster.Command;
import io.flussnative.cluster.Warehouse;
import io.flussnative.flink.snapshot.SnapshotFiles;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.History;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.S3Fluss;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.apache.fluss.client.admin.OffsetSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The kernel on tables without a lake. */
class KernelIT extends IntegrationTest {
    private FlussScan scan(TestTable table) {
        return new FlussScan(fluss().cluster().bootstrapServers(), table);
    }

    @Test
    void everyTypeAtAnyDepth() {
        String flat = RandomData.columnsOf(RandomData.SCALARS);
        TestTable table =
                table(
                                flat
                                        + ", structs ARRAY<ROW<"
                                        + flat
                                        + ">>, deep MAP<STRING NOT NULL, ARRAY<MAP<INT NOT NULL, BYTES>>>")
                        .buckets(2)
                        .create();
        scan(table).expect(List.of());
        List<Row> rows = table.write(new RandomData(0).rows(table.type(), 200));

        scan(table).expect(rows);
        scan(table).with("--columns", "c9,c0").expect(Rows.project(rows, 9, 0));
    }

    @Test
    void verboseTellsOfEachSplitAndTheyShareTheirConnections() {
        TestTable table = table(ID_AND_VALUE).buckets(16).create();
        table.writeInBatches(1, Rows.numbered(0, 320));

        List<String> lines = scan(table).with("--verbose").messages().lines().collect(toList());

        long splits = scan(table).plan().statistic("splits");
        assertThat(splits).isGreaterThan(8);
        assertThat(lines)
                .filteredOn(it -> it.contains("Finished with table"))
                .hasSize((int) splits);
        assertThat(lines).filteredOn(it -> it.contains("Connected to server")).hasSizeBetween(1, 6);
    }

    @Test
    void prunedScansEqualWholeOnes() {
        TestTable log = SeededPruning.logTable(this::table);
        TestTable keyed = SeededPruning.keyedTable(this::table);
        SeededPruning pruning = new SeededPruning();
        keyed.write(pruning.rows(0, 1));
        keyed.awaitSnapshot("b");
        List<Row> rows = keyed.write(log.write(pruning.rows(1, 1)));

        pruning.check(scan(log), rows);
        pruning.check(scan(keyed), rows);
    }

    @Test
    void aLeaseKeepsThePlansSnapshotsOnS3() {
        Fluss fluss = S3Fluss.CLUSTER;
        History history =
                new History(
                        0, List.of("STRING"), columns -> new TableSpec(fluss, columns), "kernel");
        FlussScan scan = new FlussScan(fluss.cluster().bootstrapServers(), history.table);
        history.write(500);
        history.awaitSnapshot();
        history.write(100);
        FlussScan.Plan plan = scan.plan();
        List<Row> planned = history.state();

        for (int round = 0; round < 4; round++) {
            history.write(100);
            history.awaitSnapshot();
        }

        scan.expect(history.state());
        scan.reading(plan.splits).expect(planned);
        String neverTaken =
                plan.splits.get(0).replaceAll("\"snapshot_id\":\\d+", "\"snapshot_id\":999");
        assertThat(scan.reading(List.of(neverTaken)).failure("Expired")).contains("999");
    }

    @Test
    void aTailPastTheCapIsTooStale() {
        Fluss fluss = Lake.onLocalFiles(Warehouse.Format.PAIMON).fluss;
        TestTable table = new TableSpec(fluss, ID_AND_VALUE).primaryKey("id").create();
        List<Row> rows = table.write(Rows.wide(0, 3000));
        FlussScan scan = new FlussScan(fluss.cluster().bootstrapServers(), table);

        scan.with("--memory", "1").expect(rows);
        scan.with("--max-tail-size", "1").failure("SnapshotTooStale");
        assertThat(
                        scan.with("--memory", "1")
                                .withEnvironment("TMPDIR=/dev/null/spill")
                                .failure("Other"))
                .contains("cannot spill");
    }

    @Test
    void splitsOutliveNeitherTheirPartitionNorTheirTable() {
        TestTable table = table(ID_AND_VALUE + ", p STRING").partitionedBy("p").create();
        table.createPartition("a");
        table.write(numbered(0, 10, "a"));
        FlussScan planned = scan(table).reading(scan(table).plan().splits);
        planned.expect(numbered(0, 10, "a"));

        table.dropPartition("a");
        Wait.until("the drop", () -> scan(table).plan().splits.isEmpty());
        assertThat(planned.failure("Expired")).contains("partition");

        table.recreate();
        planned.failure("NoSuchTable");
    }

    @Test
    void loginsAndRights() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        List<Row> rows = table.write(numbered(0, 10));
        table.awaitSnapshot();
        FlussScan scan =
                new FlussScan(fluss().cluster().bootstrapServers(Fluss.SASL_LISTENER), table);

        login(scan, "root", Fluss.PASSWORDS.get("root")).expect(rows);
        login(scan, "guest", Fluss.PASSWORDS.get("guest")).failure("Denied");
        assertThat(login(scan, "root", "wrong-s3cret").failure("Denied")).doesNotContain("s3cret");
    }

    private static FlussScan login(FlussScan scan, String user, String password) {
        return scan.withFile(
                "--settings", List.of("sasl.username=" + user, "sasl.password=" + password));
    }

    @Test
    void aWrongRequestNamesItsCause() {
        TestTable table = table("id BIGINT, d DATE, t TIME(0)").create();
        FlussScan scan = scan(table);

        assertThat(scan.with("--columns", "di").failure("InvalidArgument"))
                .contains("`di`", "id, d, t");
        assertThat(scan.with("--lake-only").failure("InvalidArgument")).contains("no lake");
        for (String filter :
                List.of(
                        "id = 'x'",
                        "d < '2024-01-01 12:00:00'",
                        "t < '12:00:00.0001'",
                        "t = '12'")) {
            assertThat(scan.with("--where", filter).failure("InvalidArgument"))
                    .contains("`" + filter.split(" ")[0] + "`");
        }
    }

    @Test
    void planningOutlastsPartitionsThatAreDroppedMeanwhile() {
        TestTable table = table(ID_AND_VALUE + ", p STRING").partitionedBy("p").create();
        List<String> doomed = IntStream.range(0, 12).mapToObj(n -> "p" + n).collect(toList());
        doomed.forEach(table::createPartition);
        table.createPartition("kept");
        List<Row> rows = table.write(numbered(0, 10, "kept"));

        CompletableFuture<Void> drops =
                CompletableFuture.runAsync(() -> doomed.forEach(table::dropPartition));
        do {
            assertThat(scan(table).plan().splits).hasSize(1);
        } while (!drops.isDone());

        drops.join();
        scan(table).expect(rows);
    }

    /** In another order, each file would load all of its equality deletes again. */
    @Test
    void icebergsFilesArePlannedNewestFirst() {
        Lake lake = Lake.onLocalFiles(Warehouse.Format.ICEBERG);
        TestTable table = lake.table(ID_AND_VALUE).primaryKey("id").create();
        List<Row> rows = new ArrayList<>();
        for (int round = 0; round < 4; round++) {
            rows.addAll(0, table.write(numbered(round, round + 1)));
            lake.tier(table);
        }

        assertThat(new FlussScan(lake.fluss.cluster().bootstrapServers(), table).rows())
                .isEqualTo(rows);
    }

    @Test
    void aStartBeforeTheOldestChangeThatIsLeftIsExpired() {
        Fluss tiering = Fluss.onLocalFiles();
        TestTable table =
                new TableSpec(tiering, ID_AND_VALUE)
                        .option("table.log.arrow.compression.type", "NONE")
                        .option("table.log.tiered.local-segments", "1")
                        .option("table.log.ttl", "1s")
                        .create();
        table.writeInBatches(200, numbered(0, 6000));
        Wait.until("expiry", () -> table.offsets(new OffsetSpec.EarliestSpec()).get(0) > 0);
        FlussScan follow =
                new FlussScan(tiering.cluster().bootstrapServers(), table)
                        .with("--follow", "--limit", "1");

        assertThat(follow.with("--start", "2020-01-01").failure("Expired"))
                .contains("no longer reaches back");
    }

    @Test
    void aNumberIsNoDateOrTime() {
        FlussScan scan = scan(table("d DATE, t TIME(0)").create());

        assertThat(scan.with("--where", "d = 20240102").failure("InvalidArgument"))
                .contains("`d`", "DATE '2024-01-02'");
        assertThat(scan.with("--where", "NOT t IN (3600)").failure("InvalidArgument"))
                .contains("`t`", "TIME '13:00:00'");
    }

    @Test
    void anEmptyPlanIsAnEmptyStreamAndASplitBeyondTheLogIsAnError() {
        TestTable table = table(ID_AND_VALUE).create();
        scan(table).reading(List.of(scan(table).plan().statistics)).expect(List.of());

        table.write(numbered(0, 10));
        String beyond = scan(table).plan().splits.get(0).replace("\"stop\":10", "\"stop\":11");
        assertThat(
                        scan(table)
                                .with("--request-timeout", "2")
                                .reading(List.of(beyond))
                                .failure("Expired"))
                .contains("the log ends at 10");
    }

    @Test
    void aPaimonLakeThatIsPartitionedByDoubleIsUnsupported() {
        Lake lake = Lake.onLocalFiles(Warehouse.Format.PAIMON);
        TestTable table = lake.table("id BIGINT, p DOUBLE").partitionedBy("p").create();
        table.createPartition("1_5");
        table.write(Row.of(1L, 1.5));
        lake.tier(table);

        assertThat(
                        new FlussScan(lake.fluss.cluster().bootstrapServers(), table)
                                .failure("Unsupported"))
                .contains("`p`");
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    void aSignalLeavesAStreamThatIsNotWholeAndNoLease(String signal, int exitCode)
            throws Exception {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        table.write(Rows.wide(0, 5000));
        table.awaitSnapshot();
        Path leased = new SnapshotFiles(fluss(), table).metadata;
        Process scan = scan(table).start();
        // The pipe is full long before the last row.
        byte[] head = scan.getInputStream().readNBytes(10_000);
        Command.run(new ProcessBuilder("kill", "-s", signal, String.valueOf(scan.pid())));
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        output.write(head);
        scan.getInputStream().transferTo(output);

        assertThat(scan.waitFor()).isEqualTo(exitCode);
        assertThatThrownBy(() -> ArrowStream.rows(output.toByteArray()))
                .isInstanceOf(IOException.class);
        Wait.until(
                "the snapshot to go",
                () -> {
                    table.write(Row.of(0L, "newer"));
                    table.awaitSnapshot();
                    return !Files.exists(leased);
                });
    }
}
