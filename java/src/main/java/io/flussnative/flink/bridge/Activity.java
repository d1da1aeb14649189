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
    public final long[] replySizes;

    Activity(long[] figures) {
        bytesHeld = figures[0];
        fetchRequests = figures[1];
        fetchedBytes = figures[2];
        lastFetchLatencyMillis = figures[3];
        replySizes = Arrays.copyOfRange(figures, 4, figures.length);
    }
}
