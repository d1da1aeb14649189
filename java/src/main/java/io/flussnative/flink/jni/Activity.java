package io.flussnative.flink.jni;

import org.apache.flink.annotation.Internal;

/**
 * What a native reader holds now, and what it has done since it was last asked. The native library
 * sets the fields by name.
 */
@Internal
public final class Activity {
    /** The CPU time of the reader's thread since it started. */
    public long cpuNanos;

    public long bytesHeld;
    public long waitingFileRequests;
    public long fetchRequests;
    public long fetchedBytes;
    public long lastFetchLatencyMillis;
    public long remoteRequests;
    public long remoteBytes;
    public long remoteFailures;
    public long[] replySizes;

    /** These are 0 unless the reader keeps its table in memory. */
    public long cachedRows;

    public long cachedBytes;
    public long pendingChanges;
    public long stalenessMillis;

    Activity() {}
}
