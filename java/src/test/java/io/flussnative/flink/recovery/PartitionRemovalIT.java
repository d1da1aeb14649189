package io.flussnative.flink.recovery;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.Savepoint;
import io.flussnative.flink.testing.TestTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@EveryConnector
class PartitionRemovalIT extends IntegrationTest {
    private static final String DOOMED = "doomed-partition";
    private static final String KEPT = "kept-partition";

    private final List<Row> rows = new ArrayList<>();
    private TestTable table;

    @BeforeEach
    void createTable() {
        table = table(ID_AND_VALUE + ", p STRING").partitionedBy("p").buckets(2).create();
        fill(DOOMED);
        fill(KEPT);
    }

    @Test
    void aDroppedPartitionLeavesTheCheckpoint() throws IOException {
        Query query = selectAll(table).parallelism(2);
        Job job = query.start(NATIVE).expect(rows);
        assertThat(job.savepoint().mentions(DOOMED)).isTrue();

        table.dropPartition(DOOMED);

        awaitRemoval(job, DOOMED);
        Savepoint savepoint = job.stopWithSavepoint();
        assertThat(savepoint.mentions(KEPT)).isTrue();
        List<Row> later = table.write(numbered(10, 20, KEPT));
        Job restored = query.from(savepoint).startBoth().expect(later).ours;
        assertThat(restored.count("nativeSplits")).isEqualTo(2);
    }

    @Test
    void aPartitionDroppedWhileTheJobIsDownLeavesTheCheckpoint() {
        Savepoint savepoint = selectAll(table).start(NATIVE).expect(rows).stopWithSavepoint();
        table.dropPartition(DOOMED);

        Job job = selectAll(table).parallelism(2).from(savepoint).start(NATIVE);

        job.expect(table.write(numbered(10, 20, KEPT))).assertNative();
        awaitRemoval(job, DOOMED);
    }

    @Test
    void otherPartitionsGoOnBeforeTheDropIsDiscovered() {
        Job job = selectAll(table.with("scan.partition.discovery.interval", "1h")).start(NATIVE);
        job.expect(rows);

        table.dropPartition(DOOMED);

        for (int id = 10; id < 30; id++) {
            rows.addAll(table.write(numbered(id, id + 1, KEPT)));
            job.expect(rows);
        }
        job.assertNative();
    }

    /** Flink shuts a fetcher down when it has no split, and starts another for the next. */
    @Test
    void aReaderOutlivesAllOfItsPartitionsTwice() {
        Job job = selectAll(table).start(NATIVE).expect(rows);
        table.dropPartition(DOOMED);
        table.dropPartition(KEPT);
        awaitRemoval(job, "-partition");

        // The same name, for a new partition.
        fill(DOOMED);
        job.expect(rows);
        table.dropPartition(DOOMED);
        awaitRemoval(job, DOOMED);

        fill(KEPT);
        job.expect(rows).assertNative();
    }

    @Test
    void aPartitionIsDroppedWithItsRowsStillQueued() {
        List<Row> backlog = table.writeInBatches(500, numbered(10, 5000, DOOMED));
        Job job = selectAll(table).throttled(true).start(NATIVE);
        job.await("the backlog", () -> job.rows().stream().anyMatch(backlog::contains));

        table.dropPartition(DOOMED);
        job.fullSpeed();

        awaitRemoval(job, DOOMED);
        List<Row> last = table.write(numbered(10, 20, KEPT));
        job.await("the other partition", () -> job.rows().containsAll(last));
        assertThat(Rows.minus(job.end().rows(), concat(concat(rows, backlog), last))).isEmpty();
        job.assertNative();
    }

    @Test
    void aPartitionIsDroppedDuringItsSnapshot() {
        TestTable keyed =
                table(ID_AND_VALUE + ", p STRING")
                        .primaryKey("id", "p")
                        .partitionedBy("p")
                        .buckets(2)
                        .create();
        keyed.createPartition(DOOMED);
        List<Row> doomed = keyed.write(numbered(0, 20_000, DOOMED));
        keyed.awaitSnapshot(DOOMED);
        Job job = selectAll(keyed).throttled(true).start(NATIVE);
        job.awaitRows(1);

        keyed.dropPartition(DOOMED);
        keyed.createPartition(KEPT);
        List<Row> later = keyed.write(numbered(0, 10, KEPT));
        job.fullSpeed();

        job.await("the other partition", () -> job.rows().containsAll(later));
        awaitRemoval(job, DOOMED);
        assertThat(Rows.minus(job.end().rows(), concat(doomed, later))).isEmpty();
    }

    @Test
    void aPartitionIsDroppedWhileTheJobIsDownInItsSnapshot() {
        TestTable keyed =
                table(ID_AND_VALUE + ", p STRING")
                        .primaryKey("id", "p")
                        .partitionedBy("p")
                        .create();
        keyed.createPartition(DOOMED);
        List<Row> doomed = keyed.write(numbered(0, 5000, DOOMED));
        keyed.awaitSnapshot(DOOMED);
        Job before = selectAll(keyed).throttled(true).start(NATIVE);
        before.awaitRows(1);
        Savepoint savepoint = before.stopWithSavepoint();
        keyed.dropPartition(DOOMED);
        keyed.createPartition(KEPT);
        Job after = selectAll(keyed).from(savepoint).start(NATIVE);
        List<Row> later = keyed.write(numbered(0, 10, KEPT));
        after.await("the other partition", () -> after.rows().containsAll(later));
        awaitRemoval(after, DOOMED);
        List<Row> both = concat(before.rows(), after.end().rows());
        assertThat(Rows.minus(both, concat(doomed, later))).isEmpty();
    }

    private void fill(String partition) {
        table.createPartition(partition);
        rows.addAll(table.write(numbered(0, 10, partition)));
    }

    /** The name goes from the readers' splits, and after their answer from the enumerator. */
    private static void awaitRemoval(Job job, String name) {
        job.await(name + " to leave the checkpoint", () -> !job.savepoint().mentions(name));
    }
}
