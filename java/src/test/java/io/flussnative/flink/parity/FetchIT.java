package io.flussnative.flink.parity;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No bucket holds up another. Stock does stall here, so only our side runs. */
class FetchIT extends IntegrationTest {
    private static final String BUCKET_LIMIT = "client.scanner.log.fetch.max-bytes-for-bucket";

    @Test
    void aCaughtUpBucketDoesNotSlowABacklog() {
        TestTable table = table(ID_AND_VALUE).buckets(4, "id").create();
        List<Row> backlog = table.writeInBatches(50, numbered(table.keysOf(0).limit(3000)));

        // Each batch takes a fetch. Were each to wait for the idle buckets, we would never finish.
        String hinted =
                table.with(BUCKET_LIMIT, "1kb", "client.scanner.log.fetch.wait-max-time", "20s");
        selectAll(hinted).start(NATIVE).expectInOrder(backlog).assertNative();
    }

    @ParameterizedTest(name = "in bucket {0}")
    @ValueSource(ints = {0, 3})
    void anOversizedBatchDoesNotWaitForBusyBuckets(int bucket) {
        TestTable table = uncompressed().buckets(4, "id").create();
        Set<Long> itsKeys = table.keysOf(bucket).limit(4000).boxed().collect(Collectors.toSet());
        List<Row> busy = numbered(LongStream.range(0, 8000).filter(id -> !itsKeys.contains(id)));
        table.writeInBatches(100, busy);
        Row big = Row.of(itsKeys.iterator().next(), "x".repeat(100_000));
        table.write(big);

        Job job = selectAll(table.with(BUCKET_LIMIT, "2kb")).start(NATIVE);

        job.expect(concat(busy, List.of(big))).assertNative();
        assertThat(job.rows().indexOf(big)).isLessThan(busy.size() / 2);
    }

    @Test
    void aBatchLargerThanTheWholeBudgetIsRead() {
        TestTable table = uncompressed().create();
        List<Row> rows =
                table.writeInBatches(
                        1,
                        List.of(Row.of(1L, "a"), Row.of(2L, "x".repeat(3 << 20)), Row.of(3L, "b")));

        Job job = selectAll(table.with("scan.native.memory", "1mb")).start(NATIVE);

        job.awaitRows(3);
        assertThat(job.end().rows().equals(rows)).as("the same rows").isTrue();
        job.assertNative();
    }

    @Test
    void readingAheadStopsAtTheBudget() {
        int budget = 1 << 20;
        TestTable table = uncompressed().buckets(2).create();
        List<Row> rows = table.writeInBatches(200, Rows.wide(0, 12_000));

        Job job = selectAll(table.with("scan.native.memory", "1mb")).throttled(true).start(NATIVE);

        long peak = job.peakBytesHeldUntil(150);
        // One batch may always go on, so the bound is loose; the backlog is twelve budgets.
        assertThat(peak).isBetween(1L, 2L * budget);
        assertThat(job.count("bytesFetched")).isLessThan(3L * budget);
        job.fullSpeed();
        job.expect(rows).assertNative();
    }

    private TableSpec uncompressed() {
        return table(ID_AND_VALUE).option("table.log.arrow.compression.type", "NONE");
    }
}
