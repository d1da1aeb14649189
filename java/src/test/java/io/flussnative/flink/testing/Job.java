package io.flussnative.flink.testing;

import static io.flussnative.flink.testing.Rows.assertSameRows;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Meter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.checkpoint.CheckpointFailureReason;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;

/**
 * A running job: its rows, metrics and checkpoints.
 *
 * <p>A stream that has given the right rows could still give one too many. So every job is {@link
 * #end ended}, at the latest when its test is over, and is then held to its last expectation again.
 */
public final class Job {
    private static final Duration TASKS_START_WITHIN = Duration.ofSeconds(10);

    private static final String SCANNER = "fluss.client_scanner.client_id.database.table.";
    public static final String BYTES_PER_REQUEST = SCANNER + "bytesPerRequest";

    /** The ids by which a savepoint finds the job's operators. */
    public final List<String> operatorIds;

    private final Side side;
    private final JobID id;
    private final List<Capture> captures;

    /** That of the first statement, which is often the only one. */
    private final Capture capture;

    private final long sources;
    private final Map<String, Set<Metric>> metrics;
    private final CompletableFuture<JobResult> result;

    private final int plannedRestarts;
    private int provokedRestarts;
    private boolean isMeantToFail;
    private boolean isEnded;
    private Runnable lastExpectation = () -> {};

    Job(Side side, JobGraph graph, List<Capture> captures, int plannedRestarts) {
        this.plannedRestarts = plannedRestarts;
        this.side = side;
        operatorIds = operatorIdsOf(graph);
        this.id = graph.getJobID();
        this.captures = captures;
        capture = captures.get(0);
        sources =
                graph.getVerticesSortedTopologicallyFromSources().stream()
                        .filter(it -> it.getName().matches("Source: (FlussSource-fluss.)?t\\d+x.*"))
                        .count();
        metrics = MetricStore.watch(id);
        Wait.get(Flink.CLUSTER.submitJob(graph));
        result = Flink.CLUSTER.requestJobResult(id);
        Cleanup.afterTest(this::end);
    }

    static List<String> operatorIdsOf(JobGraph graph) {
        return graph.getVerticesSortedTopologicallyFromSources().stream()
                .flatMap(vertex -> vertex.getOperatorIDs().stream())
                .map(ids -> ids.getGeneratedOperatorID().toString())
                .collect(toList());
    }

    /** In order of arrival, one subtask after another. */
    public List<Row> rows() {
        return capture.rows();
    }

    /** The rows of one statement of a set. */
    public List<Row> rowsOf(int statement) {
        return captures.get(statement).rows();
    }

    /** Waits until each scan of a table, in one subtask, has read so many rows. */
    public Job awaitRead(long rows) {
        await(
                "each source to read " + rows + " rows",
                () ->
                        metrics(MetricStore.SOURCE_ROWS, Counter.class).stream()
                                        .filter(it -> it.getCount() >= rows)
                                        .count()
                                == sources);
        return this;
    }

    /** The very objects that arrived. Only valid with object reuse off. */
    public List<RowData> internalRows() {
        return capture.arrivals().stream().map(arrival -> arrival.original).collect(toList());
    }

    /** The timestamp of each row's stream record, or null. */
    public List<Long> timestamps() {
        return capture.arrivals().stream().map(arrival -> arrival.timestamp).collect(toList());
    }

    /** Fails at once if the job does. */
    public void await(String what, Callable<Boolean> condition) {
        Wait.until(
                () -> String.format("%s; the %s job has %d rows", what, side, capture.size()),
                () -> {
                    boolean ended = result.isDone();
                    if (condition.call()) {
                        return true;
                    }
                    if (ended) {
                        throw new AssertionError(
                                "The " + side + " job ended before " + what, failure());
                    }
                    return false;
                });
    }

    public List<Row> awaitRows(int count) {
        await(count + " rows", () -> capture.size() >= count);
        return rows();
    }

    /** Waits for so many rows, and returns the most native bytes that were held meanwhile. */
    public long peakBytesHeldUntil(int rows) {
        AtomicLong peak = new AtomicLong();
        await(
                "slow progress",
                () -> {
                    peak.accumulateAndGet(Diagnostics.bytesHeld(), Math::max);
                    return capture.size() >= rows;
                });
        return peak.get();
    }

    /** Waits for exactly these rows, in any order, counted from the job's start. */
    public Job expect(List<Row> expected) {
        List<Row> wanted = List.copyOf(expected);
        return expect(wanted.size(), () -> assertSameRows(side + " rows", rows(), wanted));
    }

    public Job expectInOrder(List<Row> expected) {
        List<Row> wanted = List.copyOf(expected);
        return expect(wanted.size(), () -> Rows.assertSameOrder(side + " rows", rows(), wanted));
    }

    private Job expect(int count, Runnable expectation) {
        await(count + " rows", () -> capture.size() >= count);
        return holdTo(
                mayBeGarbled()
                        ? () -> assertThat(capture.size()).as(side + " rows").isEqualTo(count)
                        : expectation);
    }

    /** In a log of rows, stock 1.0.0 leaves text in a network buffer that it has released. */
    private boolean mayBeGarbled() {
        return side == Side.STOCK && !Jars.hasConnector091() && TableSpec.testHasLogOfRows;
    }

    private Job holdTo(Runnable expectation) {
        lastExpectation = () -> {};
        expectation.run();
        lastExpectation = expectation;
        return this;
    }

    /** Native code gave rows, and stock code took no part. */
    public void assertNative() {
        await("native rows", () -> count("nativeRows") + count("fallbackRows") > 0);
        assertThat(count("fallbacks")).as("fallbacks: %s", Logs.containing("on stock")).isZero();
        assertThat(count("fallbackSplits")).isZero();
        assertThat(count("fallbackRows")).isZero();
    }

    /** One of our counters, over all subtasks and attempts. */
    public long count(String name) {
        return metrics("fluss.native." + name, Counter.class).stream()
                .mapToLong(Counter::getCount)
                .sum();
    }

    /** The rows that the source has given, before Flink's own filter. */
    public long sourceRows() {
        return metrics(MetricStore.SOURCE_ROWS, Counter.class).stream()
                .mapToLong(Counter::getCount)
                .max()
                .orElse(0);
    }

    /** The rows that have left the sources, over all subtasks. */
    public long emittedRows() {
        return metrics(MetricStore.SOURCE_OUTPUT, Counter.class).stream()
                .mapToLong(Counter::getCount)
                .sum();
    }

    /** The count behind one of the scanner's rates, such as remoteFetchBytesPerSecond. */
    public long metered(String name) {
        return metrics(SCANNER + name, Meter.class).stream().mapToLong(Meter::getCount).sum();
    }

    public <T> List<T> metrics(String name, Class<T> kind) {
        return metrics.getOrDefault(name, Set.of()).stream().map(kind::cast).collect(toList());
    }

    public Set<String> metricNames() {
        return metrics.keySet().stream()
                .filter(it -> !it.startsWith(MetricStore.REMOVED))
                .collect(toSet());
    }

    public Job awaitEnd() {
        if (!Wait.get(result).isSuccess()) {
            throw new AssertionError("The " + side + " job failed", failure());
        }
        return this;
    }

    /** Of a job that has ended. */
    public Map<String, Object> accumulators() {
        return Wait.call(() -> Wait.get(result).toJobExecutionResult(getClass().getClassLoader()))
                .getAllAccumulatorResults();
    }

    public void awaitCancellation() {
        assertThat(Wait.get(result).isSuccess()).as("success").isFalse();
        assertThat(failure()).isNull();
    }

    /** Waits for the job to fail, and returns the cause of that class. */
    public <T extends Throwable> T awaitFailure(Class<T> kind) {
        isMeantToFail = true;
        assertThat(Wait.get(result).isSuccess()).as("success").isFalse();
        return ExceptionUtils.findThrowable(failure(), kind)
                .orElseThrow(() -> new AssertionError("No " + kind.getSimpleName(), failure()));
    }

    /** Waits for the job to fail, and returns the whole trace. */
    public String awaitFailure() {
        return ExceptionUtils.stringifyException(awaitFailure(Throwable.class));
    }

    /** Takes at most one more row until {@link #fullSpeed}. */
    public void hold() {
        capture.held = true;
    }

    public void fullSpeed() {
        captures.forEach(
                it -> {
                    it.held = false;
                    it.throttled = false;
                });
    }

    /** Fails a task at the first row that it takes from now on, and waits for its restart. */
    public void failAtNextRow(Runnable supplyRow) {
        int starts = capture.starts.get();
        capture.failAtNextRow.set(true);
        supplyRow.run();
        await("a restart", () -> !capture.failAtNextRow.get() && capture.starts.get() > starts);
        provokedRestarts++;
    }

    /** Tries until all tasks are running and a checkpoint completes. */
    public void checkpoint() {
        await(
                "a checkpoint",
                () -> Flink.CLUSTER.triggerCheckpoint(id).handle((path, e) -> e == null).get());
    }

    public Savepoint savepoint() {
        checkpoint();
        return new Savepoint(
                target ->
                        Flink.CLUSTER.triggerSavepoint(
                                id, target, false, SavepointFormatType.CANONICAL));
    }

    /** The job's rows are then exactly those before the savepoint. */
    public Savepoint stopWithSavepoint() {
        checkpoint();
        return new Savepoint(
                target ->
                        Flink.CLUSTER.stopWithSavepoint(
                                id, target, false, SavepointFormatType.CANONICAL));
    }

    /**
     * Like {@link #stopWithSavepoint}, for one whose state has {@code text}. Flink's own stop would
     * first end the source, and an asynchronous operator could empty its queue before the barrier.
     */
    public Savepoint stopWithSavepointThatMentions(String text) {
        Savepoint[] last = new Savepoint[1];
        await(
                "a savepoint that mentions " + text,
                () -> {
                    last[0] = savepoint();
                    return last[0].mentions(text);
                });
        return cancelAt(last[0]);
    }

    /** Ends the job with the greatest watermark, which closes every window. */
    public Job drain() {
        checkpoint();
        new Savepoint(
                target ->
                        Flink.CLUSTER.stopWithSavepoint(
                                id, target, true, SavepointFormatType.CANONICAL));
        return this;
    }

    /** False if it was too early. A source can have read all its rows before the next task runs. */
    private boolean triesACheckpoint() {
        String tooEarly = CheckpointFailureReason.NOT_ALL_REQUIRED_TASKS_RUNNING.message();
        return Wait.get(
                Flink.CLUSTER
                        .triggerCheckpoint(id)
                        .handle(
                                (path, e) ->
                                        ExceptionUtils.findThrowableWithMessage(e, tooEarly)
                                                .isEmpty()));
    }

    /** Like {@link #stopWithSavepoint}, for a checkpoint, which the query must keep. */
    public Savepoint stopWithCheckpoint() {
        checkpoint();
        return cancelAt(new Savepoint(unused -> Flink.CLUSTER.triggerCheckpoint(id)));
    }

    private Savepoint cancelAt(Savepoint kept) {
        isEnded = true;
        cancel();
        Wait.until("the sinks to close", () -> captures.stream().allMatch(Capture::isClosed));
        captures.forEach(Capture::forgetRowsAfterCheckpoint);
        return kept;
    }

    /**
     * Ends the job, so that its rows are final, and checks that they are those last expected and
     * that nothing failed unless the test asked for it.
     */
    public Job end() {
        if (isEnded) {
            return this;
        }
        isEnded = true;
        try {
            // A checkpoint's barrier pushes out the rows that are on their way to the sink.
            if (!capture.held && !capture.throttled) {
                Wait.within(TASKS_START_WITHIN, () -> result.isDone() || triesACheckpoint());
            }
        } finally {
            cancel();
        }
        // Stock's source takes seconds to close, but no row can come once the sink has.
        Wait.until(
                "the sink to close",
                () -> result.isDone() || captures.stream().allMatch(Capture::isClosed));
        if (!isMeantToFail && result.isDone() && failure() != null) {
            throw new AssertionError("The " + side + " job failed", failure());
        }
        // The job may restart only so often, so a restart for another reason has failed it.
        assertThat(provokedRestarts).as("restarts by failAtNextRow").isEqualTo(plannedRestarts);
        lastExpectation.run();
        return this;
    }

    /** Does not wait for the job to end. */
    public void cancel() {
        // The call fails if the job has just ended by itself.
        Wait.get(Flink.CLUSTER.cancelJob(id).exceptionally(ended -> null));
    }

    private Throwable failure() {
        return result.join()
                .getSerializedThrowable()
                .map(error -> error.deserializeError(getClass().getClassLoader()))
                .orElse(null);
    }
}
