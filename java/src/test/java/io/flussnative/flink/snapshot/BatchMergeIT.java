package io.flussnative.flink.snapshot;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.NativeReadException;
import io.flussnative.flink.NativeReadRequiredException;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Batch reads of primary-key tables, which the 1.0 connector adds. */
@Tag("connector-1.0")
class BatchMergeIT extends IntegrationTest {
    @Override
    protected Fluss fluss() {
        return Fluss.onLocalFiles();
    }

    @Test
    void changesAtBothEndsOfTheSnapshotAndBeyondThem() {
        TestTable single = keyed(1);
        TestTable spread = keyed(4);
        TestTable untouched = keyed(2);
        List<TestTable> tables = List.of(single, spread, untouched);
        // These keys take one byte, so their order is that of their values.
        tables.forEach(table -> table.write(numbered(10, 100)));
        tables.forEach(TestTable::awaitSnapshot);
        fluss().pauseSnapshots();
        for (TestTable table : List.of(single, spread)) {
            table.write(concat(numbered(100, 120), numbered(0, 5)));
            table.write(
                    Row.ofKind(RowKind.DELETE, 10L, null), Row.ofKind(RowKind.DELETE, 99L, null));
        }
        List<Row> rows = concat(numbered(0, 5), concat(numbered(11, 99), numbered(100, 120)));
        selectAll(single).batch().startBoth().awaitEnd().expectInOrder(rows);
        selectAll(spread).batch().parallelism(3).startBoth().awaitEnd().expect(rows);
        selectAll(untouched).batch().startBoth().awaitEnd().expect(numbered(10, 100));
        sql("SELECT 7 FROM %s", spread)
                .batch()
                .start(NATIVE)
                .awaitEnd()
                .expect(Collections.nCopies(rows.size(), Row.of(7)))
                .assertNative();
    }

    @Test
    void anAggregateIsFoldedOverTheSnapshotAndItsTail() {
        TestTable table = keyed(2);
        table.write(numbered(0, 100));
        table.awaitSnapshot();
        fluss().pauseSnapshots();
        table.write(concat(numbered(90, 110), List.of(Row.ofKind(RowKind.DELETE, 9L, null))));
        Query query = sql("SELECT COUNT(v), SUM(id), MAX(v) FROM %s WHERE id > 0", table).batch();

        assertThat(query.explain(NATIVE)).contains("filter, aggregate]");
        Parity both = query.startBoth().awaitEnd().expect(List.of(Row.of(108L, 5986L, "v99")));
        assertThat(both.ours.count("nativeRows")).isEqualTo(109);
    }

    @Test
    void anEmptyTable() {
        Job job = selectAll(keyed(2)).batch().start(NATIVE).awaitEnd();
        assertThat(job.rows()).isEmpty();
        assertThat(job.count("nativeSplits")).isEqualTo(2);
    }

    @Test
    void aTailPastTheCapIsTooStaleAndLeavesNoSpill(@TempDir Path spill) throws IOException {
        fluss().pauseSnapshots();
        TestTable table = keyed(1);
        table.write(Rows.wide(0, 2000));
        String hinted =
                table.with(
                        "scan.native.memory",
                        "1mb",
                        "scan.native.max-tail-size",
                        "1mb",
                        "client.scanner.io.tmpdir",
                        spill.toString());
        NativeReadException error =
                selectAll(hinted).batch().start(NATIVE).awaitFailure(NativeReadException.class);
        assertThat(error.kind()).isEqualTo(NativeReadException.Kind.SNAPSHOT_TOO_STALE);
        assertThat(error)
                .hasMessageContainingAll(
                        "bucket 0",
                        "too stale",
                        "kv.snapshot.interval",
                        "scan.native.max-tail-size");
        Wait.until("the spill to be closed", () -> !hasOpenFileIn(spill));

        Job cancelled =
                selectAll(hinted.replace("size'='1mb", "size'='1gb"))
                        .batch()
                        .throttled(true)
                        .start(NATIVE);
        cancelled.awaitRows(1);
        assertThat(hasOpenFileIn(spill)).isTrue();
        cancelled.cancel();
        Wait.until("the spill to be closed", () -> !hasOpenFileIn(spill));
        assertThat(spill).isEmptyDirectory();
    }

    @Test
    void aSnapshotThatRustDoesNotKnowIsMergedByStock() throws IOException {
        TestTable table = keyed(1);
        table.write(numbered(0, 50));
        table.awaitSnapshot();
        new SnapshotFiles(fluss(), table).addUnknownFile();
        Job job = selectAll(table).batch().start(NATIVE).awaitEnd().expectInOrder(numbered(0, 50));
        assertThat(job.count("fallbackRows")).isEqualTo(50);
        assertThat(Logs.containing("on stock code")).singleElement().asString().contains("FUTURE");
    }

    /** These servers cannot scan, so only the verdict is checked. */
    @Test
    void aServerScanIsLeftToStock() {
        String hinted =
                keyed(1).with(
                                "client.scanner.kv.batch-strategy",
                                "server-scan",
                                "scan.native.mode",
                                "require");
        assertThat(
                        selectAll(hinted)
                                .batch()
                                .start(NATIVE)
                                .awaitFailure(NativeReadRequiredException.class))
                .hasMessageContaining("server-scan");
    }

    private TestTable keyed(int buckets) {
        return table(ID_AND_VALUE).primaryKey("id").buckets(buckets).create();
    }

    /** A spill has no name, but Linux still shows where it was made. */
    private static boolean hasOpenFileIn(Path directory) throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.anyMatch(
                    descriptor -> {
                        try {
                            return Files.readSymbolicLink(descriptor).startsWith(directory);
                        } catch (IOException closedMeanwhile) {
                            return false;
                        }
                    });
        }
    }
}
