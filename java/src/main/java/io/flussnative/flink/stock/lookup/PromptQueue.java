package io.flussnative.flink.stock.lookup;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.annotation.Nullable;
import org.apache.fluss.client.lookup.AbstractLookupQuery;

/**
 * The queue of stock's look-ups, which lets a batch go as soon as the servers are idle.
 *
 * <p>Stock's sender fills a batch by calling {@link #poll(long, TimeUnit)} and then {@link
 * #drainTo(Collection, int)}, until the batch is full, its time is up, or a poll gives nothing.
 * Here a poll gives nothing once the batch has a key and all earlier keys have their answers. A key
 * that is being retried has none, so retries keep stock's pace.
 */
@SuppressWarnings("serial") // Stock never serializes its queue.
final class PromptQueue extends ArrayBlockingQueue<AbstractLookupQuery<?>> {
    private static final int NEVER = Integer.MAX_VALUE;

    private final int capacity;

    /** The sender sleeps until so many keys wait, or until an answer comes. */
    private volatile int wakeAtSize = NEVER;

    private volatile Thread sender;

    /**
     * The batches that have left, less some of their answered keys. Only the sender uses the rest.
     */
    private final List<List<AbstractLookupQuery<?>>> sent = new ArrayList<>();

    @Nullable private Collection<? super AbstractLookupQuery<?>> filling;
    private int room;

    PromptQueue(int capacity) {
        super(capacity);
        this.capacity = capacity;
    }

    @Override
    public void put(AbstractLookupQuery<?> lookup) throws InterruptedException {
        super.put(lookup);
        if (wakeAtSize != NEVER && size() >= wakeAtSize) {
            LockSupport.unpark(sender);
        }
    }

    @Override
    public AbstractLookupQuery<?> poll(long timeout, TimeUnit unit) throws InterruptedException {
        if (filling == null) {
            return super.poll(timeout, unit);
        }
        awaitIdleServersOrFullBatch(System.nanoTime() + unit.toNanos(timeout));
        AbstractLookupQuery<?> next = poll();
        if (next == null) {
            noteDeparture();
        }
        return next;
    }

    @Override
    public int drainTo(Collection<? super AbstractLookupQuery<?>> batch, int most) {
        // A batch whose time is up leaves without another call.
        if (batch != filling) {
            noteDeparture();
        }
        int moved = super.drainTo(batch, most);
        filling = batch;
        room = most - moved;
        if (room <= 0) {
            noteDeparture();
        }
        return moved;
    }

    private void awaitIdleServersOrFullBatch(long deadline) throws InterruptedException {
        Thread thread = Thread.currentThread();
        sender = thread;
        wakeAtSize = Math.min(room, capacity);
        try {
            CompletableFuture<?> watched = null;
            for (CompletableFuture<?> answer = missingAnswer();
                    answer != null && size() < wakeAtSize && deadline - System.nanoTime() > 0;
                    answer = missingAnswer()) {
                if (answer != watched) {
                    watched = answer;
                    answer.whenComplete((rows, error) -> LockSupport.unpark(thread));
                }
                LockSupport.parkNanos(this, deadline - System.nanoTime());
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
        } finally {
            wakeAtSize = NEVER;
        }
    }

    /** That of the newest key which has none, as it is likely to come last. */
    @Nullable
    private CompletableFuture<?> missingAnswer() {
        for (List<AbstractLookupQuery<?>> batch : sent) {
            while (!batch.isEmpty() && lastOf(batch).future().isDone()) {
                batch.remove(batch.size() - 1);
            }
        }
        sent.removeIf(List::isEmpty);
        return sent.isEmpty() ? null : lastOf(lastOf(sent)).future();
    }

    private void noteDeparture() {
        if (filling != null) {
            // Batches that are always full never wait, and must not pile up here.
            missingAnswer();
            List<AbstractLookupQuery<?>> batch = new ArrayList<>(filling.size());
            filling.forEach(it -> batch.add((AbstractLookupQuery<?>) it));
            sent.add(batch);
            filling = null;
        }
    }

    private static <T> T lastOf(List<T> list) {
        return list.get(list.size() - 1);
    }
}
