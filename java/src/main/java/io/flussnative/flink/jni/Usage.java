package io.flussnative.flink.jni;

import org.apache.flink.annotation.Internal;

/** Counts over all native readers of the process. The native library sets the fields by name. */
@Internal
public final class Usage {
    /** Readers whose thread has not yet ended, which it does shortly after they are closed. */
    public long liveReaders;

    /** The encoders of sinks that are not closed. */
    public long liveEncoders;

    /** Batches that Java has taken and not released. */
    public long liveBatches;

    /** Bytes fetched, decoded or exported that count against a budget. */
    public long bytesHeld;

    private Usage() {}

    /** All are 0 until the library is loaded. */
    public static Usage now() {
        Usage usage = new Usage();
        if (NativeLibrary.isLoaded()) {
            Jni.usage(usage);
        }
        return usage;
    }
}
