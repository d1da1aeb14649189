package io.flussnative.flink.bridge;

import org.apache.flink.annotation.Internal;

/** Counts over all native readers of the process, for finding leaks. All are 0 before the first. */
@Internal
public final class Diagnostics {
    private Diagnostics() {}

    /** Readers whose thread has not yet ended, which it does shortly after they are closed. */
    public static long liveReaders() {
        return figure(0);
    }

    /** Batches that Java has taken and not given back. */
    public static long liveBatches() {
        return figure(1);
    }

    /** Bytes fetched, decoded or lent that count against a budget. */
    public static long bytesHeld() {
        return figure(2);
    }

    public static long rowsExported() {
        return figure(3);
    }

    private static long figure(int position) {
        return NativeLibrary.isLoaded() ? Jni.diagnostics()[position] : 0;
    }
}
