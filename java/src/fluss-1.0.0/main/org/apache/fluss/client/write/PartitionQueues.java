package org.apache.fluss.client.write;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.stock.StockFields;
import io.flussnative.flink.stock.sink.StockWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentMap;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.metadata.PhysicalTablePath;

/**
 * The queues in which the batches of one partition, or of a table without partitions, wait for the
 * sender of connector 1.0.0. It lies in stock's package, to which their types are private.
 */
@Internal
public final class PartitionQueues {
    private final StockWriter writer;
    private final PhysicalTablePath path;

    /** Stock's own record of the partition. */
    private final Object context;

    private final BucketAssigner assigner;
    private final Map<Integer, Deque<WriteBatch>> queues;
    private final IncompleteBatches incomplete;
    private final Sender sender;
    private int bucketCount;

    public PartitionQueues(StockWriter writer, PhysicalTablePath path) throws Fallback {
        this.writer = writer;
        this.path = path;
        createPartitionIfMissing();
        ConcurrentMap<PhysicalTablePath, Object> contexts =
                StockFields.read(writer.accumulator, "writeBatches", ConcurrentMap.class);
        contexts.putIfAbsent(
                path,
                StockFields.invoke(
                        writer.accumulator,
                        "createBucketAndWriteBatches",
                        writer.table,
                        path,
                        writer.metadata.getCluster()));
        context = contexts.get(path);
        assigner = StockFields.read(context, "bucketAssigner", BucketAssigner.class);
        queues = StockFields.read(context, "batches", Map.class);
        incomplete = StockFields.read(writer.accumulator, "incomplete", IncompleteBatches.class);
        sender = StockFields.read(writer.client, "sender", Sender.class);
    }

    /** Fails every batch that has no answer yet. */
    public static void abortAll(StockWriter writer, Exception reason) {
        writer.accumulator.abortAllBatches(reason);
    }

    public void createPartitionIfMissing() {
        if (writer.table.isPartitioned()) {
            writer.partitionCreator.checkAndCreatePartitionAsync(path, writer.table);
        }
    }

    /** It is 0 until the servers have told the sender, and never changes after that. */
    public int bucketCount() throws Fallback {
        if (bucketCount == 0) {
            bucketCount =
                    Objects.requireNonNullElse(
                            StockFields.<Integer>read(context, "bucketCount", Integer.class), 0);
        }
        return bucketCount;
    }

    public int bucketOf(@Nullable byte[] key) {
        return assigner.assignBucket(key, writer.metadata.getCluster(), bucketCount);
    }

    /** The bucket for a new batch, now that {@code bucket} has no open one. */
    public int bucketAfter(int bucket) {
        if (!assigner.abortIfBatchFull()) {
            return bucket;
        }
        assigner.onNewBatch(writer.metadata.getCluster(), bucketCount, bucket);
        return bucketOf(null);
    }

    /** Its monitor guards it. */
    public Deque<WriteBatch> queueOf(int bucket) {
        return queues.computeIfAbsent(bucket, unused -> new ArrayDeque<>());
    }

    /** A flush waits for the batches that are registered. */
    public void register(WriteBatch batch) {
        incomplete.add(batch);
    }

    public void wakeSender() {
        sender.wakeup();
    }
}
