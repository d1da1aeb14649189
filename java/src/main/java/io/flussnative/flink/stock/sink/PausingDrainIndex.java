package io.flussnative.flink.stock.sink;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Keeps stock's sender from taking a whole core while it waits for a server.
 *
 * <p>The sender sleeps only if no batch is ready. If one is, but its bucket has all the requests in
 * flight that it may have, the sender tries again at once. Each try for a server begins by asking
 * this map at which bucket to start, outside of any lock. So that is where it pauses.
 */
@SuppressWarnings("serial") // Stock never serializes the map.
final class PausingDrainIndex extends HashMap<Integer, Integer> {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final LongSupplier rowsSent;
    private final Set<Integer> triedInVain = new HashSet<>();
    private long lastRowsSent;

    PausingDrainIndex(LongSupplier rowsSent) {
        this.rowsSent = rowsSent;
    }

    @Override
    public Integer computeIfAbsent(
            Integer server, Function<? super Integer, ? extends Integer> start) {
        long sent = rowsSent.getAsLong();
        if (sent != lastRowsSent) {
            lastRowsSent = sent;
            triedInVain.clear();
        } else if (triedInVain.contains(server)) {
            LockSupport.parkNanos(PAUSE_NANOS);
            triedInVain.clear();
        }
        triedInVain.add(server);
        return super.computeIfAbsent(server, start);
    }
}
