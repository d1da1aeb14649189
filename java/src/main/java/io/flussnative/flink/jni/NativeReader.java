package io.flussnative.flink.jni;

import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reader in the native library. It fetches and decodes on a thread of its own. */
@Internal
public final class NativeReader implements AutoCloseable {
    /** The messages of the Rust code appear under this logger. */
    private static final Logger LOG = LoggerFactory.getLogger(NativeReader.class);

    enum LogLevel {
        WARNING,
        INFO,
        DEBUG
    }

    /** Whether a cache holds all that was written before a caller began to wait for it. */
    public enum Readiness {
        LOADING,
        READY,
        /** It has loaded nothing for 'client.request-timeout'. */
        STALLED
    }

    /** Takes the events of {@link #poll}. The last three each end their split. */
    public interface Listener {
        /**
         * {@code rows} is a struct of columns, and can be read only during the call, unless it is
         * kept.
         */
        void onLogRows(long splitId, CArray rows, LogPositions positions);

        /**
         * The same for the rows of a table's state, whose position is their count. If a filter has
         * dropped some, {@code steps} says how far each row moves that count.
         */
        void onStateRows(long splitId, CArray rows, @Nullable long[] steps);

        /** The plan has dropped or combined so many rows on the way to the batch that follows. */
        void onDroppedRows(long splitId, long count);

        /** The split's log has rows again, or may have. Only a reader that reports lag says so. */
        void onBehind(long splitId);

        /** The split waits for new rows. Those up to {@code nextOffset} may still be to come. */
        void onCaughtUp(long splitId, long nextOffset);

        void onFinished(long splitId);

        void onPartitionDropped(long splitId);

        /** Stock code must read the rest of the split. */
        void onHandOver(long splitId, String reason);
    }

    private final long handle;
    private final Event event = new Event();

    /** With {@code binaryRows}, batches have one binary column, in the layout of Flink's rows. */
    public NativeReader(ReaderDescriptor descriptor, boolean binaryRows) {
        handle = Jni.open(DescriptorJson.of(descriptor), binaryRows);
    }

    /** The least severe messages that a new reader should pass on. */
    static LogLevel logLevel() {
        if (LOG.isDebugEnabled()) {
            return LogLevel.DEBUG;
        }
        return LOG.isInfoEnabled() ? LogLevel.INFO : LogLevel.WARNING;
    }

    /** {@code splitId} must be new to this reader. */
    public void addSplit(long splitId, SplitDescriptor split) {
        Jni.addSplit(handle, splitId, DescriptorJson.of(split));
    }

    /** Cancels the split. An event that was being made just then may still arrive. */
    public void removeSplit(long splitId) {
        Jni.removeSplit(handle, splitId);
    }

    /** Keeps the table in memory until the reader is closed. Such a reader takes no splits. */
    public void startCache(CacheDescriptor cache) {
        Jni.startCache(handle, DescriptorJson.of(cache));
    }

    public Readiness cacheReadiness(long waitedNanos) {
        return Readiness.values()[Jni.cacheReadiness(handle, waitedNanos)];
    }

    /**
     * Takes a partition's name followed by a binary row, and gives binary rows, each after its
     * length in four bytes. It gives null if the servers must be asked. Any thread may call it.
     */
    @Nullable
    public byte[] lookUp(byte[] partitionAndKey, int keyStart) {
        return Jni.lookUp(handle, partitionAndKey, keyStart);
    }

    /** For a reader with a cache: logs its messages, and returns why it has given up, if it has. */
    public Optional<String> pollCache() {
        while (Jni.poll(handle, event)) {
            if (event.kind == Event.HAND_OVER) {
                return Optional.of(event.text);
            }
            logMessage();
        }
        return Optional.empty();
    }

    /** Passes one event on, or returns false if there is none. For one thread only. */
    public boolean poll(Listener listener) {
        if (!Jni.poll(handle, event)) {
            return false;
        }
        switch (event.kind) {
            case Event.LOG_ROWS:
            case Event.STATE_ROWS:
                lend(listener, event.splitId);
                break;
            case Event.BEHIND:
                listener.onBehind(event.splitId);
                break;
            case Event.CAUGHT_UP:
                listener.onCaughtUp(event.splitId, event.nextOffset);
                break;
            case Event.FINISHED:
                listener.onFinished(event.splitId);
                break;
            case Event.PARTITION_DROPPED:
                listener.onPartitionDropped(event.splitId);
                break;
            case Event.HAND_OVER:
                listener.onHandOver(event.splitId, event.text);
                break;
            default:
                logMessage();
        }
        return true;
    }

    private void logMessage() {
        switch (event.kind) {
            case Event.WARNING:
                LOG.warn(event.text);
                break;
            case Event.INFO:
                LOG.info(event.text);
                break;
            case Event.DEBUG:
                LOG.debug(event.text);
                break;
            default:
                throw new IllegalStateException("Unknown native event " + event.kind);
        }
    }

    private void lend(Listener listener, long splitId) {
        ExportedBatch exported = new ExportedBatch(event.batchHandle);
        boolean isTaken = false;
        try {
            listener.onDroppedRows(splitId, event.droppedRows);
            CArray batch = new CArray(exported, event.address);
            if (event.kind == Event.LOG_ROWS) {
                listener.onLogRows(
                        splitId,
                        batch.child(0),
                        new LogPositions(batch, event.nextOffset, event.highWatermark));
            } else {
                listener.onStateRows(
                        splitId,
                        batch.child(0),
                        batch.childCount() > 1 ? batch.child(1).longs() : null);
            }
            isTaken = exported.isKept;
        } finally {
            if (!isTaken) {
                exported.close();
            }
        }
    }

    /** Blocks until {@link #poll} has an event, or returns false on a timeout or on close. */
    public boolean await(long timeoutMillis) {
        return Jni.await(handle, timeoutMillis);
    }

    /**
     * Blocks until the reader wants something of a file, or returns null on a timeout or on close.
     */
    @Nullable
    public FileRequest takeFileRequest(long timeoutMillis) {
        FileRequest request = new FileRequest(handle);
        return Jni.takeFileRequest(handle, timeoutMillis, request) ? request : null;
    }

    public Activity takeActivity() {
        Activity activity = new Activity();
        Jni.takeActivity(handle, activity);
        return activity;
    }

    /** Returns at once. Closing twice does no harm. */
    @Override
    public void close() {
        Jni.close(handle);
    }
}
