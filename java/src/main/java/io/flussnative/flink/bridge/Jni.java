package io.flussnative.flink.bridge;

import io.flussnative.flink.NativeReadException;
import java.nio.ByteBuffer;

/**
 * The native methods. Each throws {@link NativeReadException}, and none blocks but {@code await}.
 */
final class Jni {
    /** Raised, here and in the library, whenever a native method or what it passes changes. */
    static final int INTERFACE_VERSION = 1;

    static final int NOTHING = 0;
    static final int LOG_ROWS = 1;
    static final int WARNING = 2;
    static final int FINISHED = 3;
    static final int PARTITION_DROPPED = 4;
    static final int HAND_OVER = 5;
    static final int STATE_ROWS = 6;

    private Jni() {}

    static native int interfaceVersion();

    /** Returns the handle of a new reader, whose batches hold binary rows or plain columns. */
    static native long open(byte[] scanDescriptor, boolean binaryRows);

    static native void addSplit(long reader, long splitId, byte[] splitDescriptor);

    static native void removeSplit(long reader, long splitId);

    /** Returns whether an event is waiting: false on a timeout, and once the reader is closed. */
    static native boolean await(long reader, long timeoutMillis);

    /**
     * Takes one event, and returns its text if it has one. {@code out} gets its kind and split id,
     * and for rows a loan and the address of an {@code ArrowArray}, a struct that starts with them.
     * {@link #LOG_ROWS} add the next offset and the high watermark to {@code out}, and offsets,
     * commit timestamps and change types to the struct. {@link #STATE_ROWS} may add steps to it.
     */
    static native String poll(long reader, long[] out);

    /** Wraps memory of a batch on loan. The buffer must not be used after {@link #release}. */
    static native ByteBuffer view(long address, int length);

    static native void release(long loan);

    /** The fields of {@link Activity}, in order. */
    static native long[] takeActivity(long reader);

    static native void close(long reader);

    /** For the whole process: live readers, open loans, bytes held, and rows lent so far. */
    static native long[] diagnostics();
}
