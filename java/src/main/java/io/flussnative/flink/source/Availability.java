package io.flussnative.flink.source;

import java.util.concurrent.CompletableFuture;

/** The future by which Flink learns that a reader may have something to emit. */
final class Availability {
    private volatile CompletableFuture<Void> future = CompletableFuture.completedFuture(null);

    CompletableFuture<Void> future() {
        return future;
    }

    /** Any thread calls this after it has made something available. */
    void signal() {
        future.complete(null);
    }

    /** The task thread calls this, and must then look for work once more before it waits. */
    void reset() {
        if (future.isDone()) {
            future = new CompletableFuture<>();
        }
    }
}
