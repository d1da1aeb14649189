package io.flussnative.bench.worker;

import io.flussnative.cluster.Directories;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Times jobs on a Flink cluster in this JVM, which stays up from run to run. */
final class JobRunner {
    private static final int POLL_MILLIS = 5;
    private static final Duration STALL_LIMIT = Duration.ofMinutes(2);
    private static final Duration QUIET_WINDOW = Duration.ofMillis(100);
    private static final int QUIET_ATTEMPTS = 50;

    private final MiniCluster flink;
    private final Path savepoints =
            Path.of(
                    System.getProperty("java.io.tmpdir"),
                    "nexmark-savepoints-" + UUID.randomUUID());

    // Planning again would keep the JIT compiler busy while the next run is timed.
    private final Map<List<?>, JobGraph> plans = new HashMap<>();

    JobRunner(int slots) throws Exception {
        Configuration config = new Configuration();
        config.setString("metrics.reporter.source.factory.class", SourceCounters.class.getName());
        config.setString("rest.bind-port", "0");
        for (String key :
                List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")) {
            config.setString(key, "127.0.0.1");
        }
        flink =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(config)
                                .setNumSlotsPerTaskManager(slots)
                                .build());
        flink.start();
    }

    Measurement run(Job job, Runnable onFirstRow) throws Exception {
        if (job.isOnlyPlanned) {
            onFirstRow.run();
            return timePlanning(job);
        }
        JobGraph graph =
                plans.computeIfAbsent(
                        Arrays.asList(
                                job.settings,
                                job.definitions,
                                job.insert,
                                job.select,
                                job.sourceRows),
                        unused -> planner(job).get());
        graph.setJobID(new JobID());
        // So that no run pays for collecting the state of the one before.
        System.gc();
        awaitQuiet();

        Run run = Run.begin(job);
        Clocks submitted = new Clocks();
        flink.submitJob(graph).get();
        CompletableFuture<JobResult> end = flink.requestJobResult(graph.getJobID());
        await(run::hasStarted, run, end);
        Map<String, Long> threads = Clocks.threads();
        onFirstRow.run();
        await(run::isComplete, run, end);
        // The threads of a job that drains have ended by the time of the last look.
        Map<String, Long> latest = job.drains ? Clocks.threads() : new HashMap<>();
        if (job.drains) {
            // The last watermark and the end of input come before the savepoint, which is not
            // awaited.
            if (job.freeRowsFile == null) {
                flink.stopWithSavepoint(
                        graph.getJobID(),
                        savepoints.toUri().toString(),
                        true,
                        SavepointFormatType.NATIVE);
            }
            await(() -> run.isDrained() || (end.isDone() && end.join().isSuccess()), run, end);
        }
        Clocks last = new Clocks();

        Measurement measured = new Measurement();
        latest.putAll(Clocks.threads());
        measured.cpuNanosByThread = Clocks.between(threads, latest);
        Clocks first = run.firstRow.get();
        measured.startUpNanos = first.wallNanos - submitted.wallNanos;
        measured.wallNanos = last.wallNanos - first.wallNanos;
        // A reader has read ahead by the time of its first row.
        Clocks reading = Objects.requireNonNullElse(run.firstSplit.get(), first);
        measured.cpuNanos = last.cpuNanos - reading.cpuNanos;
        measured.cpuNanosSinceFirstRow = last.cpuNanos - first.cpuNanos;
        measured.startUpCpuNanos = reading.cpuNanos - submitted.cpuNanos;
        measured.firstRowNanos =
                first.wallNanos
                        - Objects.requireNonNullElse(run.firstSplit.get(), submitted).wallNanos;
        measured.peakMemoryBytes = run.memory.growthBytes();

        if (job.blocksAtTheEnd) {
            Map<String, Long> held = Clocks.threads();
            Thread.sleep(job.holdMillis);
            measured.heldCpuNanosByThread = Clocks.between(held, Clocks.threads());
        } else {
            // Rows too many get the time to show.
            awaitQuiet();
        }
        // A bounded job has ended and refuses the cancel.
        flink.cancelJob(graph.getJobID());
        end.get();
        measured.result =
                job.resultDirectory == null
                        ? run.tally()
                        : ResultFiles.take(Path.of(job.resultDirectory));
        Directories.delete(savepoints);
        measured.sourceRows = SourceCounters.sourceRows();
        measured.nativeRows = SourceCounters.sum("nativeRows");
        measured.fallbackRows = SourceCounters.sum("fallbackRows");
        measured.deferredRows = SourceCounters.sum("deferredRows");
        measured.nativeRowsWritten = SourceCounters.sum("nativeRowsWritten");
        measured.firstRows = run.firstRows;
        measured.arrivalMicros = run.arrivalMicros;
        measured.departureMicros = run.departureMicros;
        awaitQuiet();
        return measured;
    }

    private static Measurement timePlanning(Job job) {
        Supplier<JobGraph> planner = planner(job);
        long start = System.nanoTime();
        planner.get();
        Measurement measured = new Measurement();
        measured.wallNanos = System.nanoTime() - start;
        return measured;
    }

    /** Defines the job's tables now, and plans it when asked. */
    private static Supplier<JobGraph> planner(Job job) {
        // The free source looks its job up while it is planned.
        Run.begin(job);
        StreamExecutionEnvironment env =
                new StreamExecutionEnvironment(Configuration.fromMap(job.settings));
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        job.definitions.forEach(tables::executeSql);
        return () -> plan(job, env, tables);
    }

    private static JobGraph plan(
            Job job, StreamExecutionEnvironment env, StreamTableEnvironment tables) {
        StreamStatementSet statements = tables.createStatementSet();
        if (job.select == null) {
            statements.addInsertSql(job.insert);
        } else {
            statements.addInsert(
                    TableDescriptor.forConnector("tally").build(), tables.sqlQuery(job.select));
        }
        statements.attachAsDataStream();
        return env.getStreamGraph().getJobGraph();
    }

    private static void await(BooleanSupplier done, Run run, CompletableFuture<JobResult> end)
            throws Exception {
        long rows = 0;
        long lastProgress = System.nanoTime();
        for (boolean ended = false; !done.getAsBoolean(); ended = end.isDone()) {
            if (ended) {
                end.get().toJobExecutionResult(JobRunner.class.getClassLoader());
                throw incomplete("ended", run);
            }
            if (SourceCounters.sourceRows() != rows) {
                rows = SourceCounters.sourceRows();
                lastProgress = System.nanoTime();
            } else if (System.nanoTime() - lastProgress > STALL_LIMIT.toNanos()) {
                throw incomplete("stalled", run);
            }
            run.memory.sampleIfDue();
            Thread.sleep(POLL_MILLIS);
        }
    }

    private static IllegalStateException incomplete(String how, Run run) {
        return new IllegalStateException(
                String.format(
                        "The job %s after %,d of %,d source rows and %,d of %,d result rows",
                        how,
                        SourceCounters.sourceRows(),
                        run.job.sourceRows,
                        run.tally().rows,
                        run.job.resultRows));
    }

    /** Lets compiler and collector finish, so that they are charged to no run of either side. */
    private static void awaitQuiet() throws InterruptedException {
        for (int attempt = 0; attempt < QUIET_ATTEMPTS; attempt++) {
            Clocks before = new Clocks();
            Thread.sleep(QUIET_WINDOW.toMillis());
            if (new Clocks().cpuNanos - before.cpuNanos <= QUIET_WINDOW.toNanos() / 5) {
                return;
            }
        }
    }
}
