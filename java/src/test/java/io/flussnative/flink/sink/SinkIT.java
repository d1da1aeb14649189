package io.flussnative.flink.sink;

import static io.flussnative.flink.testing.Copies.assertWrittenNatively;
import static io.flussnative.flink.testing.Rows.assertSameRows;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static io.flussnative.flink.testing.Side.STOCK;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.Copies;
import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.StoredRows;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.fluss.security.acl.AccessControlEntry;
import org.apache.fluss.security.acl.AclBinding;
import org.apache.fluss.security.acl.FlussPrincipal;
import org.apache.fluss.security.acl.OperationType;
import org.apache.fluss.security.acl.PermissionType;
import org.apache.fluss.security.acl.Resource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The native sink's options, metrics, errors and fallbacks. */
class SinkIT extends IntegrationTest {
    private static final String MODE = "sink.native.mode";
    private static final String WRITER = "fluss.client_writer.client_id.";

    private Query copy(Object source, Object target) {
        return Copies.query(fluss(), source, target);
    }

    private TestTable source(List<Row> rows) {
        TestTable source = table(ID_AND_VALUE).create();
        source.writeInBatches(1000, rows);
        return source;
    }

    @Test
    @EveryJar
    void operatorsAndMetricsAreStocksAndALoneRowNeedsNoFlush() {
        TestTable source = source(numbered(0, 1));
        TestTable target = table(ID_AND_VALUE).buckets(3, "id").create();
        Query query = copy(source, target).parallelism(2).set("scan.native.mode", "require");
        Job stocks = Copies.run(query, STOCK, target, 1);

        Job ours = query.start(NATIVE);
        ours.await("the row", () -> StoredRows.count(target) == 2);

        assertWrittenNatively(ours, 1);
        assertThat(ours.operatorIds).isEqualTo(stocks.operatorIds);
        Set<String> ofTheWriter =
                stocks.metricNames().stream()
                        .filter(it -> it.matches("(?i).*(writer|send).*"))
                        .collect(toSet());
        assertThat(ofTheWriter).hasSizeGreaterThan(8);
        assertThat(ours.metricNames()).containsAll(ofTheWriter);
        assertThat(
                        ours.metrics("numRecordsSend", Counter.class).stream()
                                .mapToLong(Counter::getCount)
                                .sum())
                .isOne();
        assertThat(Logs.containing("Writing " + target.path() + " natively")).hasSize(2);
    }

    @Test
    @EveryJar
    void aCheckpointAndTheEndOfTheInputSendWhatWaits() {
        TestTable target = table(ID_AND_VALUE).create();
        String patient = target.with("client.writer.batch-timeout", "4s");
        Job job = copy(source(numbered(0, 100)), patient).start(NATIVE);
        job.await("the rows", () -> job.count("nativeRowsWritten") == 100);

        job.checkpoint();
        assertThat(StoredRows.count(target)).isEqualTo(100);
        assertWrittenNatively(
                sql("INSERT INTO %s VALUES (100, 'v100'), (101, 'v101')", patient)
                        .batch()
                        .start(NATIVE)
                        .awaitEnd(),
                2);

        assertThat(StoredRows.all(target)).isEqualTo(numbered(0, 102));
    }

    @ParameterizedTest
    @ValueSource(strings = {"STICKY", "ROUND_ROBIN"})
    void rowsWithoutAKeyReachEveryBucketInBatchesOfTheSizeThatIsSet(String assigner) {
        List<Row> rows = Rows.wide(0, 3000);
        TestTable target =
                table(ID_AND_VALUE)
                        .buckets(3)
                        .option("table.log.arrow.compression.type", "NONE")
                        .create();
        String small =
                target.with(
                        "client.writer.bucket.no-key-assigner", assigner,
                        "client.writer.batch-size", "64kb",
                        "client.writer.buffer.page-size", "8kb",
                        "client.writer.buffer.memory-size", "512kb");

        Job job = Copies.run(copy(source(rows), small), NATIVE, target, 3000);

        assertWrittenNatively(job, 3000);
        assertThat(StoredRows.byBucket(target))
                .hasSize(3)
                .allSatisfy((bucket, its) -> assertThat(its).hasSizeGreaterThan(300));
        assertSameRows("stored rows", StoredRows.all(target), rows);
        assertThat(job.metrics(WRITER + "bytesPerBatch", Histogram.class))
                .singleElement()
                .satisfies(
                        it -> assertThat(it.getStatistics().getMax()).isBetween(16_000L, 65_536L));
    }

    @Test
    @EveryJar
    void rowsOfAnySizeKeepTheirOrder() {
        List<Row> rows = new ArrayList<>();
        for (int length : new int[] {1, 9000, 2, 3, 300_000, 4, 8170, 8180, 300_000, 300_000, 5}) {
            rows.add(Row.of((long) rows.size(), "x".repeat(length)));
        }
        TestTable target = table(ID_AND_VALUE).create();
        String small =
                target.with(
                        "client.writer.batch-size",
                        "64kb",
                        "client.writer.buffer.page-size",
                        "8kb",
                        "client.writer.buffer.memory-size",
                        "1mb");

        Job job = Copies.run(copy(source(rows), small), NATIVE, target, rows.size());

        Rows.assertSameOrder("stored rows", StoredRows.all(target), rows);
        assertThat(job.count("fallbackRowsWritten"))
                .as("rows of over a quarter of the buffer")
                .isEqualTo(3);
    }

    @Test
    @EveryConnector
    void aColumnThatWasAddedAfterPlanningIsNull() {
        TestTable source = source(numbered(0, 10));
        TestTable target = table(ID_AND_VALUE).create();
        Query query =
                copy(source, target)
                        .editingSources(unused -> target.addColumn("later", "ARRAY<STRING>"));

        assertWrittenNatively(Copies.run(query, NATIVE, target, 10), 10);

        assertThat(StoredRows.all(target)).isEqualTo(numbered(0, 10, (Object) null));
    }

    @Test
    void retractionsAreIgnoredIfTheSinkIsToldSo() {
        TestTable source = table(ID_AND_VALUE).primaryKey("id").create();
        source.write(
                Row.of(1L, "a"),
                Row.of(1L, "b"),
                Row.ofKind(RowKind.DELETE, 1L, "b"),
                Row.of(2L, "c"));
        TestTable target = table(ID_AND_VALUE).create();

        Copies.run(
                copy(source.log(), target.with("sink.ignore-delete", "true")), NATIVE, target, 3);

        assertThat(StoredRows.all(target))
                .containsExactly(Row.of(1L, "a"), Row.of(1L, "b"), Row.of(2L, "c"));
    }

    @Test
    @EveryJar
    void aTimestampThatTheLogCannotHoldFailsTheJobWhereStockStoresAnother() {
        TestTable target = table("id INT, t TIMESTAMP(9)").create();
        Query query =
                sql("INSERT INTO %s VALUES (1, TIMESTAMP '9999-12-31 00:00:00')", target).batch();

        assertThat(query.start(NATIVE).awaitFailure())
                .contains("column `t`", "TIMESTAMP(9)", "1678 to 2261");

        assertThat(StoredRows.count(target)).isZero();
        query.start(STOCK).awaitEnd();
        assertThat(StoredRows.count(target)).isOne();
    }

    @Test
    @EveryJar
    void aWriteThatFailsFailsTheTask() {
        TestTable source = source(numbered(0, 1));
        TestTable partitioned = table(ID_AND_VALUE).partitionedBy("v").create();
        TestTable target = table(ID_AND_VALUE).create();

        Job refused =
                copy(
                                source,
                                partitioned.with(
                                        "client.writer.dynamic-create-partition.enabled", "false"))
                        .start(NATIVE);
        letGuestRead(target);
        Query asGuest =
                sql("INSERT INTO %s VALUES (1, 'v')", target)
                        .catalogOption(
                                "bootstrap.servers",
                                fluss().cluster().bootstrapServers(Fluss.SASL_LISTENER))
                        .catalogOption("client.security.protocol", "SASL")
                        .catalogOption("client.security.sasl.username", "guest")
                        .catalogOption(
                                "client.security.sasl.password", Fluss.PASSWORDS.get("guest"));

        assertThat(refused.awaitFailure()).contains("does not exist");
        // Each server learns of the permission in its own time, and until then refuses the table
        // itself.
        String denied =
                Wait.forSuccess(
                        () ->
                                Optional.of(asGuest.start(NATIVE).awaitFailure())
                                        .filter(it -> !it.contains("DESCRIBE"))
                                        .orElseThrow());
        assertThat(denied)
                .contains("A write to " + target.path() + " has failed", "AuthorizationException");
    }

    private static void letGuestRead(TestTable table) {
        var guest = new FlussPrincipal("guest", "User");
        var read = new AccessControlEntry(guest, "*", OperationType.READ, PermissionType.ALLOW);
        List<AclBinding> bindings = List.of(new AclBinding(Resource.table(table.path()), read));
        Wait.get(table.admin().createAcls(bindings).all());
    }

    @Test
    void whatIsNotNativeRunsOnStockCodeAndSaysWhy(@TempDir Path directory) throws IOException {
        List<Row> rows = numbered(0, 5);
        TestTable source = source(rows);
        String blocked = Files.createFile(directory.resolve("a-file")).resolve("lib").toString();
        Map<String, TableSpec> tables =
                Map.of(
                        "has a primary key", table(ID_AND_VALUE).primaryKey("id"),
                        "log format is INDEXED",
                                table(ID_AND_VALUE).option("table.log.format", "INDEXED"),
                        "'client.writer.from-the-future'",
                                table(ID_AND_VALUE).option("client.writer.from-the-future", "1"),
                        "a-file", table(ID_AND_VALUE).option("scan.native.library-dir", blocked));

        tables.forEach(
                (reason, spec) -> {
                    TestTable target = spec.create();
                    Query query = copy(source, target);
                    if (reason.equals("a-file")) {
                        query =
                                copy(source.with("scan.native.mode", "off"), target)
                                        .inOwnClassLoader();
                    }
                    assertThat(Copies.run(query, NATIVE, target, 5).count("nativeRowsWritten"))
                            .isZero();
                    assertThat(Logs.containing("Writing " + target.path() + " on stock code"))
                            .singleElement()
                            .asString()
                            .contains(reason);
                    assertThat(failureOf(query.set(MODE, "require")))
                            .contains("'require' demands", reason);
                });
    }

    /** At planning, or in the running job. */
    private static String failureOf(Query query) {
        try {
            return query.start(NATIVE).awaitFailure();
        } catch (IllegalStateException atPlanning) {
            return atPlanning.getMessage();
        }
    }

    @Test
    void theSinkIsOffWhereTheScanIsUnlessItIsTurnedOn() {
        TestTable target = table(ID_AND_VALUE).create();
        Query query =
                sql("INSERT INTO %s VALUES (1, 'v')", target)
                        .batch()
                        .set("scan.native.mode", "off");

        assertThat(query.start(NATIVE).awaitEnd().count("nativeRowsWritten")).isZero();
        assertWrittenNatively(query.set(MODE, "auto").start(NATIVE).awaitEnd(), 1);
    }
}
