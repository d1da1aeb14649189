package io.flussnative.flink.sink;

import static io.flussnative.flink.testing.Copies.assertWrittenNatively;
import static io.flussnative.flink.testing.Rows.assertSameRows;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.cluster.FlussCluster;
import io.flussnative.cluster.TcpProxy;
import io.flussnative.flink.testing.Copies;
import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.StoredRows;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The job writes through proxies, and reads its source directly. */
class SinkRecoveryIT extends IntegrationTest {
    private static final String LISTENER = "PROXIED";
    private static Fluss fluss;

    @BeforeAll
    static void startCluster() {
        fluss =
                new Fluss(
                        FlussCluster.builder()
                                .tabletServers(Fluss.SHARED_SERVERS)
                                .proxiedListener(LISTENER)
                                .config("log.replica.fetch.wait-max-time", "50ms"));
    }

    @AfterAll
    static void stopCluster() {
        fluss.close();
    }

    @Override
    protected Fluss fluss() {
        return fluss;
    }

    private Query copy(TestTable source, TestTable target, String... options) {
        String[] proxied = {"bootstrap.servers", fluss.cluster().bootstrapServers(LISTENER)};
        return Copies.query(
                fluss,
                source,
                target.with(
                        Stream.concat(Stream.of(proxied), Stream.of(options))
                                .toArray(String[]::new)));
    }

    @Test
    @EveryJar
    void retriesAfterLostAnswersAndServersAddNoRowAndKeepTheOrder() {
        TestTable source = table(ID_AND_VALUE).replicated().create();
        TestTable target = table(ID_AND_VALUE).buckets(4, "id").replicated().create();
        Job job =
                copy(
                                source,
                                target,
                                "client.writer.batch-size",
                                "8kb",
                                "client.writer.buffer.page-size",
                                "2kb")
                        .start(NATIVE);
        List<Row> rows = new ArrayList<>();
        Runnable write =
                () ->
                        rows.addAll(
                                source.writeInBatches(
                                        1000, numbered(rows.size(), rows.size() + 3000)));
        Runnable settle =
                () -> job.await("the stored rows", () -> StoredRows.count(target) >= rows.size());
        write.run();
        settle.run();

        for (int round = 0; round < 3; round++) {
            // The servers get these batches, and the writer never gets their answers.
            long resets = resets();
            fluss.cluster().proxies().forEach(it -> it.resetAfter(20));
            write.run();
            job.await("a cut connection", () -> resets() > resets);
            fluss.cluster().proxies().forEach(TcpProxy::heal);
            settle.run();
        }
        for (int server = 0; server < Fluss.SHARED_SERVERS; server++) {
            write.run();
            fluss.cluster().killTabletServer(server);
            fluss.cluster().startTabletServer(server);
            write.run();
            settle.run();
        }
        job.checkpoint();

        assertThat(resets()).isPositive();
        assertWrittenNatively(job, rows.size());
        assertSameRows("stored rows", StoredRows.all(target), rows);
        StoredRows.byBucket(target)
                .values()
                .forEach(it -> assertThat(it).map(row -> (Long) row.getField(0)).isSorted());
    }

    private static long resets() {
        return fluss.cluster().proxies().stream().mapToLong(TcpProxy::resets).sum();
    }

    @Test
    void aFailedTaskLosesNoRowAndRepeatsNoneFromBeforeItsCheckpoint() {
        TestTable source = table(ID_AND_VALUE).create();
        TestTable target = table(ID_AND_VALUE).buckets(2).create();
        source.write(numbered(0, 2000));
        Job job =
                copy(source, target, "client.writer.batch-timeout", "1s")
                        .restarting(1)
                        .start(NATIVE);
        job.await("the rows", () -> job.count("nativeRowsWritten") == 2000);
        job.checkpoint();

        job.failAtNextRow(() -> source.write(numbered(2000, 4000)));
        job.awaitRows(4000);
        job.checkpoint();

        List<Row> stored = StoredRows.all(target);
        assertThat(Set.copyOf(stored)).isEqualTo(Set.copyOf(numbered(0, 4000)));
        assertThat(stored).filteredOn(it -> (Long) it.getField(0) < 2000).hasSize(2000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @EveryConnector
    void whileServersAreSilentTheSinkPushesBackAndItsSenderRests(boolean hasPrimaryKey) {
        TestTable source = table(ID_AND_VALUE).create();
        TableSpec spec = table(ID_AND_VALUE);
        TestTable target = (hasPrimaryKey ? spec.primaryKey("id") : spec).create();
        Job job =
                copy(
                                source,
                                target,
                                "client.writer.batch-size",
                                "32kb",
                                "client.writer.buffer.page-size",
                                "8kb",
                                "client.writer.buffer.memory-size",
                                "512kb")
                        .start(NATIVE);
        List<Row> rows = new ArrayList<>(source.write(numbered(0, 1)));
        job.await("the first row", () -> StoredRows.count(target) == 1);

        fluss.cluster().proxies().forEach(TcpProxy::freeze);
        try {
            rows.addAll(source.writeInBatches(100, Rows.wide(1, 3000)));
            job.await(
                    "a full buffer",
                    () ->
                            job
                                    .metrics(
                                            "fluss.client_writer.client_id.bufferWaitingThreads",
                                            Gauge.class)
                                    .stream()
                                    .anyMatch(it -> it.getValue().equals(1)));
            Wait.until("a sender that rests in its loop", SinkRecoveryIT::aSenderPauses);
            assertThat(
                            job.metrics("numRecordsSend", Counter.class).stream()
                                    .mapToLong(Counter::getCount)
                                    .sum())
                    .isLessThan(1500);
        } finally {
            fluss.cluster().proxies().forEach(TcpProxy::heal);
        }

        job.await("the stored rows", () -> StoredRows.count(target) >= rows.size());
        Rows.assertSameOrder("stored rows", StoredRows.all(target), rows);
    }

    private static boolean aSenderPauses() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .anyMatch(it -> it.getClassName().endsWith("PausingDrainIndex"));
    }
}
