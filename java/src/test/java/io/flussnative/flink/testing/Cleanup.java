package io.flussnative.flink.testing;

import java.util.ArrayDeque;
import java.util.Deque;

/** What the running test has opened. */
public final class Cleanup {
    private static final Deque<Runnable> STEPS = new ArrayDeque<>();

    private Cleanup() {}

    public static void afterTest(Runnable step) {
        STEPS.push(step);
    }

    static void run() {
        while (!STEPS.isEmpty()) {
            STEPS.pop().run();
        }
    }

    /** Closing a Fluss connection waits out Netty's quiet period, which no test needs to see. */
    static void inBackground(AutoCloseable resource) {
        Thread closer =
                new Thread(
                        () ->
                                Wait.call(
                                        () -> {
                                            resource.close();
                                            return null;
                                        }),
                        "test-closer");
        closer.setDaemon(true);
        closer.start();
    }
}
