package io.flussnative.flink.testing;

import io.flussnative.cluster.FlussCluster;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.flink.tiering.LakeTieringJobBuilder;

/** A Fluss cluster with a Paimon lake, which Fluss's own tiering job fills. */
public final class Lake implements AutoCloseable {
    public final Fluss fluss;
    private final Path warehouse;

    public Lake(Path warehouse) {
        this.warehouse = warehouse;
        fluss = new Fluss(FlussCluster.builder().paimonLake(warehouse));
    }

    /** Runs the tiering job until the lake holds so many log records of the table. */
    public void tier(TestTable table, long records) {
        JobGraph job = tieringJob();
        Wait.get(Flink.CLUSTER.submitJob(job));
        CompletableFuture<JobResult> end = Flink.CLUSTER.requestJobResult(job.getJobID());
        Wait.until(
                "the tiering of " + table,
                () -> {
                    if (end.isDone()) {
                        end.get().toJobExecutionResult(getClass().getClassLoader());
                    }
                    return table.admin()
                            .getLatestLakeSnapshot(table.path())
                            .thenApply(
                                    snapshot ->
                                            snapshot.getTableBucketsOffset().values().stream()
                                                            .mapToLong(Long::longValue)
                                                            .sum()
                                                    == records)
                            .exceptionally(noSnapshotYet -> false)
                            .get();
                });
        Wait.get(Flink.CLUSTER.cancelJob(job.getJobID()));
        Wait.get(end);
    }

    @Override
    public void close() {
        fluss.close();
    }

    @SuppressWarnings("try") // Flink's environment may throw InterruptedException on close.
    private JobGraph tieringJob() {
        AtomicReference<JobGraph> job = new AtomicReference<>();
        StreamExecutionEnvironment env =
                new StreamExecutionEnvironment() {
                    @Override
                    public JobClient executeAsync(StreamGraph graph) {
                        job.set(graph.getJobGraph());
                        return null;
                    }
                };
        env.setParallelism(1);
        Configuration client =
                Configuration.fromMap(
                        Map.of(
                                "bootstrap.servers",
                                fluss.cluster().bootstrapServers(),
                                "tiering.poll.table.interval",
                                "200ms"));
        Configuration paimon =
                Configuration.fromMap(
                        Map.of("metastore", "filesystem", "warehouse", warehouse.toString()));
        Wait.call(
                LakeTieringJobBuilder.newBuilder(env, client, paimon, new Configuration(), "paimon")
                        ::build);
        return job.get();
    }
}
