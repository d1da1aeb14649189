package io.flussnative.flink.parity;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static io.flussnative.flink.testing.Side.STOCK;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.NativeReadRequiredException;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.Savepoint;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Union reads. Stock code reads the lake, and says so; the log after it is native. */
class LakeIT extends IntegrationTest {
    private static Lake lake;

    @BeforeAll
    static void startCluster(@TempDir Path warehouse) {
        lake = new Lake(warehouse);
    }

    @AfterAll
    static void stopCluster() {
        lake.close();
    }

    @Override
    protected Fluss fluss() {
        return lake.fluss;
    }

    @Test
    void aLogTable() {
        TestTable table = tiered(table(ID_AND_VALUE)).create();
        table.write(numbered(0, 100));
        lake.tier(table, 100);
        table.write(numbered(100, 130));
        selectAll(table).start(STOCK).expectInOrder(numbered(0, 130));
        assertWhoRead(selectAll(table).start(NATIVE).expectInOrder(numbered(0, 130)), 100, 30);
        assertThat(Logs.containing("on stock code")).singleElement().asString().contains("lake");
        assertWhoRead(
                selectAll(table).batch().start(NATIVE).awaitEnd().expect(numbered(0, 130)),
                100,
                30);

        Job required = selectAll(table).set("scan.native.mode", "require").start(NATIVE);
        assertThat(required.awaitFailure(NativeReadRequiredException.class))
                .hasMessageContaining("lake");
    }

    @Test
    void aPrimaryKeyTableThroughSavepoints() {
        TestTable table = tiered(table(ID_AND_VALUE).primaryKey("id")).create();
        List<Row> history = table.write(numbered(0, 3000));
        lake.tier(table, 3000);
        table.write(Row.of(1L, "new"));
        List<Row> changes =
                List.of(
                        Row.ofKind(RowKind.UPDATE_BEFORE, 1L, "v1"),
                        Row.ofKind(RowKind.UPDATE_AFTER, 1L, "new"));
        List<Row> state = concat(Rows.minus(history, numbered(1, 2)), List.of(Row.of(1L, "new")));
        assertWhoRead(selectAll(table).batch().start(NATIVE).awaitEnd().expect(state), 3000, 0);

        Job first = selectAll(table).throttled(true).start(STOCK);
        first.awaitRows(10);
        Savepoint inTheLake = first.stopWithSavepoint();
        List<Row> rest = Rows.minus(history, first.rows());
        Job second = selectAll(table).from(inTheLake).start(NATIVE).expect(concat(rest, changes));
        assertWhoRead(second, rest.size(), 2);

        Savepoint inTheLog = second.stopWithSavepoint();
        selectAll(table).from(inTheLog).startBoth().expect(table.write(numbered(3000, 3010)));
    }

    @Test
    void noHistoryArrivesLate() {
        LocalDateTime noon = LocalDateTime.parse("2024-01-01T12:00:00");
        TestTable table =
                tiered(
                                table("id BIGINT, ts TIMESTAMP(3)")
                                        .buckets(2)
                                        .watermark("ts", "`ts` - INTERVAL '1' SECOND"))
                        .create();
        table.write(LongStream.range(0, 20_000).mapToObj(id -> Row.of(id, noon)).collect(toList()));
        lake.tier(table, 20_000);
        // The native reader has this row long before stock code has opened the lake.
        table.write(Row.of(0L, noon.plusHours(1)));
        Job job =
                sql(
                                "SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end",
                                table)
                        .set("pipeline.auto-watermark-interval", "1ms")
                        .start(NATIVE);
        assertWhoRead(job.expect(List.of(Row.of(noon, 20_000L))), 20_000, 1);
    }

    @Test
    void aPartitionThatLivesOnlyInTheLake() {
        TestTable table = tiered(table(ID_AND_VALUE + ", p STRING").partitionedBy("p")).create();
        table.createPartition("old");
        table.createPartition("new");
        List<Row> rows =
                new ArrayList<>(
                        table.write(concat(numbered(0, 20, "old"), numbered(0, 30, "new"))));
        lake.tier(table, 50);
        table.dropPartition("old");
        rows.addAll(table.write(numbered(30, 40, "new")));
        selectAll(table).start(STOCK).expect(rows);
        assertWhoRead(selectAll(table).start(NATIVE).expect(rows), 50, 10);
    }

    private static TableSpec tiered(TableSpec spec) {
        return spec.option("table.datalake.enabled", "true")
                .option("table.datalake.freshness", "500ms");
    }

    private static void assertWhoRead(Job job, long onStock, long natively) {
        assertThat(job.count("fallbackRows")).isEqualTo(onStock);
        assertThat(job.count("nativeRows")).isEqualTo(natively);
    }
}
