package io.flussnative.flink.stock.lookup;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.stock.Replies;
import io.flussnative.flink.stock.StockFields;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.fluss.client.FlussConnection;
import org.apache.fluss.client.lookup.AbstractLookupQuery;
import org.apache.fluss.client.lookup.LookupClient;
import org.apache.fluss.client.lookup.LookupType;
import org.apache.fluss.cluster.Cluster;
import org.apache.fluss.metadata.PartitionInfo;
import org.apache.fluss.metadata.PhysicalTablePath;
import org.apache.fluss.metadata.TableBucket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queue of the look-ups that stock will try again, which lets none wait for a dropped
 * partition.
 *
 * <p>Connector 0.9.1 never forgets the id of a partition, and looks for its leader without end.
 * Here such a key gets no row, or goes to the partition that has the name now.
 */
@SuppressWarnings("serial") // Stock never serializes its queue.
final class RetryQueue extends LinkedBlockingQueue<AbstractLookupQuery<?>> {
    private static final Logger LOG = LoggerFactory.getLogger(RetryQueue.class);
    private static final long LISTING_LASTS_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final FlussConnection connection;

    /**
     * By id. Other keys of a partition may still be on their way when the client has forgotten it.
     */
    private final Map<Long, String> names = new HashMap<>();

    /** Partitions that were listed a moment ago. Their keys are only waiting for a leader. */
    private Collection<Long> alive = List.of();

    private long listedAt;

    RetryQueue(FlussConnection connection) {
        this.connection = connection;
    }

    @Override
    public void put(AbstractLookupQuery<?> lookup) throws InterruptedException {
        // The sender puts the keys that have no leader. Other threads carry replies, and must not
        // wait.
        boolean hasNoLeader =
                Thread.currentThread().getName().startsWith(LookupClient.LOOKUP_THREAD_PREFIX);
        try {
            if (hasNoLeader && lookup.tableBucket().getPartitionId() != null) {
                followPartition(lookup);
            }
        } catch (ExecutionException | Fallback | RuntimeException e) {
            LOG.debug("Cannot tell whether a partition of {} was dropped", lookup.tablePath(), e);
        }
        if (!lookup.future().isDone()) {
            super.put(lookup);
        }
    }

    private void followPartition(AbstractLookupQuery<?> lookup)
            throws ExecutionException, InterruptedException, Fallback {
        TableBucket bucket = lookup.tableBucket();
        long id = bucket.getPartitionId();
        if (alive.contains(id) && System.nanoTime() - listedAt < LISTING_LASTS_NANOS) {
            return;
        }
        Map<String, Long> listed = new HashMap<>();
        for (PartitionInfo each :
                Replies.await(
                        connection.getAdmin().listPartitionInfos(lookup.tablePath()),
                        connection.getConfiguration())) {
            listed.put(each.getPartitionName(), each.getPartitionId());
        }
        alive = Set.copyOf(listed.values());
        listedAt = System.nanoTime();
        if (alive.contains(id)) {
            return;
        }
        forget(id);
        Long successor = listed.get(names.get(id));
        if (successor != null) {
            StockFields.write(
                    lookup,
                    "tableBucket",
                    new TableBucket(bucket.getTableId(), successor, bucket.getBucket()));
        } else {
            answerWithNoRow(lookup);
        }
    }

    private void forget(long id) throws Fallback {
        Cluster cluster = connection.getMetadataUpdater().getCluster();
        cluster.getPartitionName(id).ifPresent(it -> names.put(id, it));
        Map<PhysicalTablePath, Long> ids = new HashMap<>(cluster.getPartitionIdByPath());
        ids.values().remove(id);
        StockFields.write(cluster, "partitionsIdByPath", Map.copyOf(ids));
    }

    @SuppressWarnings("unchecked") // A prefix has a list of values, and a key has one or null.
    private static void answerWithNoRow(AbstractLookupQuery<?> lookup) {
        ((CompletableFuture<Object>) lookup.future())
                .complete(lookup.lookupType() == LookupType.PREFIX_LOOKUP ? List.of() : null);
    }
}
