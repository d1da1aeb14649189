package io.flussnative.flink.testing;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** What the running test has opened. */
public final class Cleanup {
    private static final Deque<Runnable> STEPS = new ArrayDeque<>();

    private Cleanup() {}

    public static void afterTest(Runnable step) {
        STEPS.push(step);
    }

    /** Runs every step, the last first, even if some fail. */
    static void run() {
        List<Executable> steps = STEPS.stream().<Executable>map(it -> it::run).collect(toList());
        STEPS.clear();
        assertAll(steps);
    }

    /** Closing a Fluss connection waits out Netty's quiet period, which no test needs to see. */
    public static void inBackground(AutoCloseable resource) {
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
