package io.flussnative.flink.jni;

import org.apache.flink.annotation.Internal;

/**
 * What a native reader wants of a file that it cannot open itself. The native library sets the
 * fields by name.
 */
@Internal
public final class FileRequest {
    public enum Failure {
        MISSING,
        DENIED,
        /** There is no file system for it. */
        UNSUPPORTED,
        /** The reader tries again. */
        PASSING
    }

    public String path;

    /** Otherwise the file is of remote log or of a KV snapshot. */
    public boolean isOfLake;

    /** The range of bytes. It is negative if the request is for the file's size. */
    public long start;

    public long end;

    long id;
    private final long reader;

    FileRequest(long reader) {
        this.reader = reader;
    }

    /** Hands over the next bytes of the range. Returns false if they are no longer wanted. */
    public boolean supply(byte[] bytes, int length) {
        return Jni.supplyBytes(reader, id, bytes, length);
    }

    /** {@code size} is the file's, if that was asked for. Too few bytes mean a short file. */
    public void finish(long size) {
        Jni.finishFileRequest(reader, id, size, null, null);
    }

    public void fail(Failure failure, String message) {
        Jni.finishFileRequest(reader, id, 0, failure.name(), message);
    }
}
