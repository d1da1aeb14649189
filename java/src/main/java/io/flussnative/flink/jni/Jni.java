package io.flussnative.flink.jni;

import io.flussnative.flink.NativeReadException;
import java.nio.ByteBuffer;

/**
 * The native methods. Each throws {@link NativeReadException}, and none blocks but {@code await}
 * and {@code takeFileRequest}.
 */
final class Jni {
    /** Raised, here and in the library, whenever a native method or what it passes changes. */
    static final int INTERFACE_VERSION = 10;

    private Jni() {}

    static native int interfaceVersion();

    /** Returns the handle of a new reader, whose batches hold binary rows or plain columns. */
    static native long open(byte[] readerDescriptor, boolean binaryRows);

    static native void addSplit(long reader, long splitId, byte[] splitDescriptor);

    static native void removeSplit(long reader, long splitId);

    /** Returns whether an event is waiting: false on a timeout, and once the reader is closed. */
    static native boolean await(long reader, long timeoutMillis);

    /** Takes one event, or returns false if there is none. If a split has failed, it throws. */
    static native boolean poll(long reader, Event out);

    /** Wraps memory of an exported batch. The buffer must not be used after {@link #release}. */
    static native ByteBuffer view(long address, int length);

    static native void release(long batchHandle);

    /** Returns false on a timeout, and once the reader is closed. */
    static native boolean takeFileRequest(long reader, long timeoutMillis, FileRequest out);

    /** This and the next do nothing once the request is withdrawn or its reader closed. */
    static native boolean supplyBytes(long reader, long request, byte[] bytes, int length);

    /** {@code failure} is null, or the name of a {@link FileRequest.Failure}. */
    static native void finishFileRequest(
            long reader, long request, long size, String failure, String message);

    /** Makes the reader keep its table in memory. If it gives that up, it hands a split over. */
    static native void startCache(long reader, byte[] cacheDescriptor);

    /** The ordinal of a {@link NativeReader.Readiness}. */
    static native int cacheReadiness(long reader, long waitedNanos);

    /** The rows, each after its length in four bytes, or null if the servers must be asked. */
    static native byte[] lookUp(long reader, byte[] partitionAndKey, int keyStart);

    static native void takeActivity(long reader, Activity out);

    static native void close(long reader);

    /** Returns the handle of a new encoder of log batches. */
    static native long openEncoder(byte[] encoderDescriptor);

    /** Takes binary rows, each after its length in four bytes. */
    static native void addRows(long encoder, byte[] page, int length);

    /** Makes one payload of the rows that were added since the last, and returns its size. */
    static native int encode(long encoder);

    static native void copyPayload(long encoder, int start, int length, byte[] target);

    static native void closeEncoder(long encoder);

    static native void usage(Usage out);
}
