package io.flussnative.flink.testing;

import io.flussnative.flink.jni.Usage;

/** The figures by which tests find leaks. */
public final class Diagnostics {
    private Diagnostics() {}

    public static long liveReaders() {
        return Usage.now().liveReaders;
    }

    public static long liveBatches() {
        return Usage.now().liveBatches;
    }

    public static long bytesHeld() {
        return Usage.now().bytesHeld;
    }

    public static long liveEncoders() {
        return Usage.now().liveEncoders;
    }
}
