package io.flussnative.flink.parity;

import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.EveryFlink;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.TestTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.fluss.flink.source.deserializer.RowDataDeserializationSchema;
import org.junit.jupiter.api.Test;

/** Stock cannot pause a split, so only our side runs. */
@EveryFlink
class WatermarkAlignmentIT extends IntegrationTest {
    private static final long FAR_AHEAD = 1_000_000;
    private static final int HELD_BACK = 10;

    @Test
    void aSplitThatIsAheadPausesUntilTheOtherCatchesUp() {
        // Both buckets go to the one reader.
        TestTable table = table("k BIGINT, ts BIGINT").buckets(2, "k").create();
        long slow = table.keysOf(0).findFirst().orElseThrow();
        long fast = table.keysOf(1).findFirst().orElseThrow();
        WatermarkStrategy<RowData> aligned =
                WatermarkStrategy.<RowData>forMonotonousTimestamps()
                        .withTimestampAssigner((row, commitTime) -> row.getLong(1))
                        .withWatermarkAlignment(
                                "group", Duration.ofSeconds(10), Duration.ofMillis(20));
        Job job =
                Query.stream(table.source(new RowDataDeserializationSchema()), aligned)
                        .set("pipeline.auto-watermark-interval", "10ms")
                        .start(NATIVE);

        // Both get a row each round. Once the pause holds, only the slow one's rows arrive.
        List<Row> written = new ArrayList<>();
        job.await(
                "the fast split to pause",
                () -> {
                    long round = written.size();
                    Row behind = Row.of(slow, round);
                    written.addAll(table.write(Row.of(fast, FAR_AHEAD + round), behind));
                    job.await("the slow split to go on", () -> job.rows().contains(behind));
                    return written.size() - job.rows().size() >= HELD_BACK;
                });
        written.addAll(table.write(Row.of(slow, 2 * FAR_AHEAD)));

        job.expect(written).assertNative();
        assertThat(job.rows().stream().filter(row -> row.getField(0).equals(fast)))
                .isSortedAccordingTo(Comparator.comparing(row -> row.<Long>getFieldAs(1)));
    }
}
