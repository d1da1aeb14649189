package io.flussnative.flink.bridge;

import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;

/** One reader in the native library. It fetches and decodes on a thread of its own. */
@Internal
public final class NativeReader implements AutoCloseable {
    /** Takes the events of {@link #poll}. The last three each end their split. */
    public interface Listener {
        /**
         * {@code rows} is a struct of columns, and can be read only during the call, unless it is
         * kept.
         */
        void onLogRows(long splitId, CArray rows, LogPositions positions);

        /**
         * Likewise, for the rows of a table's state, whose position is their count. If a filter has
         * dropped some, {@code steps} says how far each row moves that count.
         */
        void onStateRows(long splitId, CArray rows, @Nullable long[] steps);

        /** A failure that is being retried. */
        void onWarning(String message);

        void onFinished(long splitId);

        void onPartitionDropped(long splitId);

        /** Stock code must read the rest of the split. */
        void onHandOver(long splitId, String reason);
    }

    private final long handle;
    private final long[] event = new long[6];

    /** With {@code binaryRows}, batches have one binary column, in the layout of Flink's rows. */
    public NativeReader(byte[] scanDescriptor, boolean binaryRows) {
        handle = Jni.open(scanDescriptor, binaryRows);
    }

    /** {@code splitId} must be new to this reader. */
    public void addSplit(long splitId, byte[] descriptor) {
        Jni.addSplit(handle, splitId, descriptor);
    }

    /** Cancels the split. An event that was being made just then may still arrive. */
    public void removeSplit(long splitId) {
        Jni.removeSplit(handle, splitId);
    }

    /** Passes one event on, or returns false if there is none. For one thread only. */
    public boolean poll(Listener listener) {
        String text = Jni.poll(handle, event);
        long splitId = event[1];
        switch ((int) event[0]) {
            case Jni.NOTHING:
                return false;
            case Jni.LOG_ROWS:
            case Jni.STATE_ROWS:
                lend(listener, splitId);
                break;
            case Jni.WARNING:
                listener.onWarning(text);
                break;
            case Jni.FINISHED:
                listener.onFinished(splitId);
                break;
            case Jni.PARTITION_DROPPED:
                listener.onPartitionDropped(splitId);
                break;
            case Jni.HAND_OVER:
                listener.onHandOver(splitId, text);
                break;
            default:
                throw new IllegalStateException("Unknown native event " + event[0]);
        }
        return true;
    }

    private void lend(Listener listener, long splitId) {
        Loan loan = new Loan(event[2]);
        boolean isTaken = false;
        try {
            CArray batch = new CArray(loan, event[3]);
            if (event[0] == Jni.LOG_ROWS) {
                listener.onLogRows(
                        splitId, batch.child(0), new LogPositions(batch, event[4], event[5]));
            } else {
                listener.onStateRows(
                        splitId,
                        batch.child(0),
                        batch.childCount() > 1 ? batch.child(1).longs() : null);
            }
            isTaken = loan.isKept;
        } finally {
            if (!isTaken) {
                loan.close();
            }
        }
    }

    /** Blocks until {@link #poll} has an event, or returns false on a timeout or on close. */
    public boolean await(long timeoutMillis) {
        return Jni.await(handle, timeoutMillis);
    }

    public Activity takeActivity() {
        return new Activity(Jni.takeActivity(handle));
    }

    /** Returns at once. Closing twice does no harm. */
    @Override
    public void close() {
        Jni.close(handle);
    }
}
