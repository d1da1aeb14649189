package org.apache.fluss.client.write;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.stock.StockFields;
import io.flussnative.flink.stock.sink.StockWriter;
import java.util.Deque;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.metadata.PhysicalTablePath;
import org.apache.fluss.metadata.TableBucket;

/**
 * The queues in which the batches of one partition, or of a table without partitions, wait for the
 * sender of connector 0.9.1. It lies in stock's package, to which their types are private.
 */
@Internal
public final class PartitionQueues {
    private final StockWriter writer;
    private final PhysicalTablePath path;
    private final BucketAssigner assigner;
    private final IncompleteBatches incomplete;

    public PartitionQueues(StockWriter writer, PhysicalTablePath path) throws Fallback {
        this.writer = writer;
        this.path = path;
        createPartitionIfMissing();
        assigner =
                (BucketAssigner)
                        StockFields.invoke(
                                writer.client,
                                "createBucketAssigner",
                                writer.table,
                                path,
                                writer.config);
        incomplete = StockFields.read(writer.accumulator, "incomplete", IncompleteBatches.class);
    }

    /** Fails every batch that has no answer yet. */
    public static void abortAll(StockWriter writer, Exception reason) {
        // Stock's loop throws, and ends early, at a batch that is getting its answer just then.
        for (int tries = 0; tries < 1000 && writer.accumulator.hasIncomplete(); tries++) {
            try {
                writer.accumulator.abortBatches(reason);
            } catch (IllegalStateException answered) {
                Thread.yield();
            }
        }
    }

    public void createPartitionIfMissing() {
        writer.partitionCreator.checkAndCreatePartitionAsync(path, writer.table.getPartitionKeys());
    }

    /** This connector takes every partition to have the table's number of buckets. */
    public int bucketCount() {
        return writer.table.getNumBuckets();
    }

    public int bucketOf(@Nullable byte[] key) {
        return assigner.assignBucket(key, writer.metadata.getCluster());
    }

    /** The bucket for a new batch, now that {@code bucket} has no open one. */
    public int bucketAfter(int bucket) {
        if (!assigner.abortIfBatchFull()) {
            return bucket;
        }
        assigner.onNewBatch(writer.metadata.getCluster(), bucket);
        return bucketOf(null);
    }

    /** Its monitor guards it. */
    @SuppressWarnings("unchecked") // That is the method's type.
    public Deque<WriteBatch> queueOf(int bucket) throws Fallback {
        Long partition = writer.metadata.getPartitionId(path).orElse(null);
        return (Deque<WriteBatch>)
                StockFields.invoke(
                        writer.accumulator,
                        "getOrCreateDeque",
                        new TableBucket(writer.table.getTableId(), partition, bucket),
                        path);
    }

    /** A flush waits for the batches that are registered. */
    public void register(WriteBatch batch) {
        incomplete.add(batch);
    }

    /** This sender cannot be woken, but sleeps no longer than a batch may wait. */
    public void wakeSender() {}
}
