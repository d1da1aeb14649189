package io.flussnative.flink.lake;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.cluster.Warehouse;
import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.Jars;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.Savepoint;
import io.flussnative.flink.testing.TestTable;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** A fault of stock's enumerator is mended, or the user is told of it and of its cure. */
class StockFaultsIT extends LakeTest {
    private Warehouse.Format format = Warehouse.Format.PAIMON;

    @Override
    Lake lake() {
        return Lake.onLocalFiles(format);
    }

    @Test
    @EveryConnector
    void aPartitionThatIsNotTextIsReadOnce() {
        TestTable table =
                table(
                                ID_AND_VALUE
                                        + ", d DATE, n INT, s STRING, ok BOOLEAN, big BIGINT, f DOUBLE, t TIME(0), ts TIMESTAMP(6), ltz TIMESTAMP_LTZ(3)")
                        .partitionedBy("d", "n", "s", "ok", "big", "f", "t", "ts", "ltz")
                        .create();
        LocalDateTime time = LocalDateTime.parse("2024-01-02T03:04:05");
        Object[] partition = {
            LocalDate.of(2024, 1, 2),
            7,
            "a",
            true,
            8L,
            1.5,
            LocalTime.NOON,
            time,
            time.toInstant(ZoneOffset.UTC)
        };
        List<Row> tiered = tier(table, numbered(0, 10, partition));
        List<Row> rows = concat(tiered, table.write(numbered(10, 20, partition)));

        assertNativeBatch(table, rows);
        Job job = selectAll(table).start(NATIVE).expect(rows);
        selectAll(table)
                .from(job.stopWithSavepoint())
                .startBoth()
                .expect(table.write(numbered(20, 30, partition)));
    }

    @Test
    @EveryConnector
    void aJobThatBeganAtLatestNeverReadsTheLake() {
        TestTable table = table(ID_AND_VALUE).create();
        tier(table, numbered(0, 10));
        Job first = selectAll(table.with("scan.startup.mode", "latest")).start(NATIVE);
        first.await("its split", () -> first.count("nativeSplits") == 1);
        Savepoint savepoint = first.expect(table.write(numbered(10, 20))).stopWithSavepoint();

        Job restored = selectAll(table).from(savepoint).start(NATIVE);
        restored.expect(table.write(numbered(20, 30))).checkpoint();
        assertThat(restored.end().count("nativeSplits")).isEqualTo(1);
    }

    @Test
    void icebergsFilesComeOldestFirst() {
        format = Warehouse.Format.ICEBERG;
        TestTable table = table(ID_AND_VALUE).create();
        List<Row> rows = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            rows.addAll(tier(table, numbered(rows.size(), rows.size() + 10)));
        }

        selectAll(table).start(NATIVE).expectInOrder(rows).assertNative();
    }

    @Test
    @EveryConnector
    void whatCannotBeMendedIsWarnedOfAtPlanning() {
        TestTable plain = table(ID_AND_VALUE).buckets(2).create();
        TestTable partitioned = table(ID_AND_VALUE + ", p STRING").partitionedBy("p").create();
        partitioned.createPartition("a");
        TestTable timed = table("ts TIMESTAMP(3)").buckets(2).watermark("ts", "`ts`").create();
        Query windows =
                sql(
                        "SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end",
                        timed);

        selectAll(plain.with("scan.startup.mode", "latest")).sources(NATIVE);
        selectAll(plain + " LIMIT 1").batch().sources(NATIVE);
        selectAll(partitioned).sources(NATIVE);
        assertThat(Logs.containing("known fault")).isEmpty();

        selectAll(partitioned + " LIMIT 1").batch().sources(NATIVE);
        assertThat(Logs.containing("Add an ORDER BY")).isNotEmpty();

        selectAll(partitioned.with("scan.startup.mode", "latest")).sources(NATIVE);
        windows.sources(NATIVE);
        int expected = Jars.hasConnector091() ? 1 : 0;
        assertThat(Logs.containing("its first rows are lost")).hasSize(expected);
        assertThat(Logs.containing("share one watermark")).hasSize(expected);
    }
}
