package io.flussnative.flink.bridge;

import java.util.Arrays;
import org.apache.flink.annotation.Internal;

/** What a native reader holds now, and what it has done since it was last asked. */
@Internal
public final class Activity {
    public final long bytesHeld;
    public final long fetchRequests;
    public final long fetchedBytes;
    public final long lastFetchLatencyMillis;
    public final long remoteRequests;
    public final long remoteBytes;
    public final long remoteFailures;
    public final long[] replySizes;

    Activity(long[] figures) {
        bytesHeld = figures[0];
        fetchRequests = figures[1];
        fetchedBytes = figures[2];
        lastFetchLatencyMillis = figures[3];
        remoteRequests = figures[4];
        remoteBytes = figures[5];
        remoteFailures = figures[6];
        replySizes = Arrays.copyOfRange(figures, 7, figures.length);
    }
}
