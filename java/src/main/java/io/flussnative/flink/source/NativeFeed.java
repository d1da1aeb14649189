package io.flussnative.flink.source;

import io.flussnative.flink.jni.CArray;
import io.flussnative.flink.jni.LogPositions;
import io.flussnative.flink.jni.NativeReader;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.source.files.FileService;
import io.flussnative.flink.source.metrics.ReaderMetrics;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.flink.api.connector.source.ReaderOutput;

/** Emits the rows of the splits that the native reader is running. For the task thread only. */
final class NativeFeed<T> implements NativeReader.Listener, AutoCloseable {

    /** Hears why the native reader has stopped reading a split. */
    interface Endings {
        void finished(ActiveSplit split);

        void partitionDropped(ActiveSplit split);

        void handedOver(ActiveSplit split, String reason);
    }

    /** A batch job has no checkpoint, timer or watermark that waits between two rows. */
    private static final int ROWS_PER_TURN_IN_BATCH = 64;

    private final int rowsPerTurn;
    private final NativeReader reader;
    private final FileService files;
    private final SplitDescriptors descriptors;
    private final NativeWatcher watcher;
    private final Chunk.Factory<T> chunks;
    private final ReaderMetrics metrics;
    private final Endings endings;

    /** A fold leaves the counters as they are without it, when Flink drops those rows. */
    private final boolean countsDroppedRows;

    /** A split's position then holds only after all groups that were combined up to it. */
    private final boolean aggregates;

    /** Each run of a split has its own id, so that late events of an earlier run are ignored. */
    private final Map<Long, ActiveSplit> splitsByRun = new HashMap<>();

    private final Map<ActiveSplit, Long> runsBySplit = new HashMap<>();
    private long lastRun;
    @Nullable private Chunk<T> chunk;
    private long pollStartMillis;
    private boolean hasHadLogRows;

    NativeFeed(
            NativeReader reader,
            FileService files,
            AdmittedScan<T> scan,
            Chunk.Factory<T> chunks,
            ReaderMetrics metrics,
            Availability availability,
            Endings endings) {
        this.rowsPerTurn = scan.isBatchJob ? ROWS_PER_TURN_IN_BATCH : 1;
        this.reader = reader;
        this.files = files;
        this.descriptors = scan.splits;
        this.countsDroppedRows = scan.plan.fold().isPresent();
        this.aggregates = scan.plan.aggregates();
        this.chunks = chunks;
        this.metrics = metrics;
        this.endings = endings;
        this.watcher = new NativeWatcher(reader, metrics, availability);
    }

    void start() {
        watcher.start();
        files.start();
    }

    /** Reads what is left of the split's phase, unless that is being done. */
    void run(ActiveSplit split) {
        if (runsBySplit.containsKey(split)) {
            return;
        }
        try {
            reader.addSplit(++lastRun, descriptors.ofRest(split));
            runsBySplit.put(split, lastRun);
            splitsByRun.put(lastRun, split);
        } catch (Fallback fallback) {
            endings.handedOver(split, fallback.reason());
        }
    }

    /**
     * Halts a split that is to go on later. One that is aggregated runs on instead: it could not be
     * resumed in mid-batch, and no watermark depends on when it is read.
     */
    void suspend(ActiveSplit split) {
        if (!aggregates) {
            halt(split);
        }
    }

    /** Drops all that was read ahead, so that a halted split takes none of the budget. */
    void halt(ActiveSplit split) {
        Long run = runsBySplit.get(split);
        if (run != null) {
            forget(run);
            reader.removeSplit(run);
            if (chunk != null && chunk.split == split) {
                dropChunk();
            }
        }
    }

    /** Emits some rows or takes an event. Returns false if there is neither. */
    boolean advance(ReaderOutput<T> output) {
        if (chunk != null) {
            if (!chunk.emitNext(rowsPerTurn, output, metrics)) {
                dropChunk();
            }
            return true;
        }
        if (pollStartMillis == 0) {
            pollStartMillis = System.currentTimeMillis();
        }
        return reader.poll(this);
    }

    private void dropChunk() {
        if (chunk != null) {
            chunk.release.run();
            chunk = null;
        }
    }

    /** Has availability signalled at the next event. */
    void watch() {
        watcher.watch();
    }

    @Override
    public void onLogRows(long run, CArray rows, LogPositions positions) {
        ActiveSplit split = splitsByRun.get(run);
        if (split == null) {
            return;
        }
        if (!hasHadLogRows) {
            // As in stock, whoever has seen a row also sees its fetch in the metrics.
            hasHadLogRows = true;
            metrics.record(reader.takeActivity());
        }
        long now = System.currentTimeMillis();
        metrics.recordPoll(pollStartMillis, now);
        pollStartMillis = 0;
        long[] timestamps = positions.commitTimestamps;
        if (timestamps.length > 0 && timestamps[timestamps.length - 1] > 0) {
            metrics.reportFetchLag(now - timestamps[timestamps.length - 1]);
        }
        split.highWatermark = positions.highWatermark;
        chunk = chunks.ofLog(split, rows, positions);
    }

    @Override
    public void onStateRows(long run, CArray rows, @Nullable long[] steps) {
        ActiveSplit split = splitsByRun.get(run);
        if (split != null) {
            pollStartMillis = 0;
            chunk = chunks.ofState(split, rows, steps);
        }
    }

    @Override
    public void onDroppedRows(long run, long count) {
        if (countsDroppedRows && splitsByRun.containsKey(run)) {
            metrics.countNativeRows(count);
        }
    }

    @Override
    public void onFinished(long run) {
        forget(run).ifPresent(endings::finished);
    }

    @Override
    public void onPartitionDropped(long run) {
        forget(run).ifPresent(endings::partitionDropped);
    }

    @Override
    public void onHandOver(long run, String reason) {
        forget(run).ifPresent(split -> endings.handedOver(split, reason));
    }

    private Optional<ActiveSplit> forget(long run) {
        ActiveSplit split = splitsByRun.remove(run);
        runsBySplit.remove(split);
        return Optional.ofNullable(split);
    }

    @Override
    public void close() {
        try (files;
                reader;
                watcher) {
            dropChunk();
        }
    }
}
