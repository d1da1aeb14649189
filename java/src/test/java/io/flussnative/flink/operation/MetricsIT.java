package io.flussnative.flink.operation;

import static io.flussnative.flink.testing.Rows.numbered;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@EveryJar
class MetricsIT extends IntegrationTest {
    private static final int ROWS = 300;

    private Parity parity;

    @BeforeEach
    void readATable() {
        TestTable table = table(ID_AND_VALUE).buckets(3).create();
        List<Row> rows = table.writeInBatches(60, numbered(0, ROWS));
        parity = selectAll(table).startBoth().expect(rows);
    }

    @Test
    void everyMetricOfStockIsThere() {
        assertThat(parity.stock.metricNames()).contains(Job.BYTES_PER_REQUEST);
        // Those of Netty's memory pool have nothing to measure here.
        assertThat(parity.stock.metricNames())
                .filteredOn(name -> !name.startsWith("fluss.client_netty."))
                .isSubsetOf(parity.ours.metricNames());
    }

    @Test
    void theirValuesFollowTheRead() {
        Job job = parity.ours;

        job.await("all rows to be counted", () -> job.count("nativeRows") == ROWS);
        assertThat(job.count("nativeSplits")).isEqualTo(3);
        job.await("the bytes to be counted", () -> job.count("bytesFetched") > ROWS);
        assertThat(gauges(job, "fluss.native.nativeBytesHeld")).hasSize(1);
        job.await(
                "the CPU time to be counted",
                () -> gauges(job, "fluss.native.nativeCpuTime").get(0) > 0);
        assertThat(job.metrics("numRecordsIn", Counter.class))
                .extracting(Counter::getCount)
                .as("the source, the recorder and the sink")
                .containsExactlyInAnyOrder((long) ROWS, (long) ROWS, 0L);
        assertThat(job.metrics("numBytesIn", Counter.class))
                .anyMatch(bytes -> bytes.getCount() > ROWS);
        assertThat(gauges(job, "currentFetchEventTimeLag"))
                .singleElement()
                .matches(lag -> lag >= 0);
        job.await(
                "fetches to be recorded",
                () -> job.metrics(Job.BYTES_PER_REQUEST, Histogram.class).get(0).getCount() > 0);
        // The first is the 0.9.1 connector's measure of progress, the second that of 1.0.
        for (String progress : List.of("fluss.reader.bucket.currentOffset", "pendingRecords")) {
            if (parity.stock.metricNames().contains(progress)) {
                job.await(
                        progress,
                        () -> gauges(job, progress).equals(gauges(parity.stock, progress)));
            }
        }
        assertThat(gauges(job, "pendingRecords")).containsExactly(0L);
        assertThat(gauges(job, "fluss.reader.bucket.currentOffset")).containsExactly(99L, 99L, 99L);
    }

    private static List<Long> gauges(Job job, String name) {
        return job.metrics(name, Gauge.class).stream()
                .map(gauge -> ((Number) gauge.getValue()).longValue())
                .sorted()
                .collect(toList());
    }
}
