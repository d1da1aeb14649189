package io.flussnative.flink.sink;

import io.flussnative.flink.options.Fallback;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.fluss.client.write.PartitionQueues;
import org.apache.fluss.client.write.WriteBatch;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.metadata.PhysicalTablePath;

/**
 * Adds rows to the batches of one partition, or of a table without partitions. For the task thread.
 */
final class PartitionWriter {
    private final Encoding encoding;
    private final PhysicalTablePath path;
    private final PartitionQueues stock;

    /**
     * By bucket. Stock's sender looks at every queue that exists, so each is made when it is
     * needed.
     */
    private final List<Deque<WriteBatch>> queues = new ArrayList<>();

    PartitionWriter(Encoding encoding, PhysicalTablePath path) throws Fallback {
        this.encoding = encoding;
        this.path = path;
        stock = new PartitionQueues(encoding.stock, path);
    }

    /**
     * False while the partition's number of buckets is not known. It blocks if the buffer is full.
     */
    boolean tryAdd(BinaryRowData row, @Nullable byte[] bucketKey) throws IOException, Fallback {
        if (stock.bucketCount() == 0) {
            return false;
        }
        int bucket = stock.bucketOf(bucketKey);
        Deque<WriteBatch> queue = queueOf(bucket);
        boolean hasOpenBatch;
        synchronized (queue) {
            RowBatch batch = openBatchOf(queue);
            if (batch != null && batch.tryAdd(row)) {
                return true;
            }
            hasOpenBatch = openBatchOf(queue) != null;
        }
        if (!hasOpenBatch) {
            stock.createPartitionIfMissing();
            bucket = stock.bucketAfter(bucket);
        }
        addWithNewPages(row, bucket);
        return true;
    }

    private void addWithNewPages(BinaryRowData row, int bucket) throws IOException, Fallback {
        Deque<WriteBatch> queue = queueOf(bucket);
        int pageSize = encoding.stock.pool.pageSize();
        // The sender may take the open batch during this wait, and must if the buffer is full.
        List<MemorySegment> pages =
                encoding.stock.pool.allocatePages((RowPages.sizeOf(row) + pageSize - 1) / pageSize);
        synchronized (queue) {
            if (encoding.stock.isClosed()) {
                throw new IOException("Fluss's client has stopped writing to " + path + ".");
            }
            RowBatch batch = openBatchOf(queue);
            if (batch != null) {
                batch.addWithPages(row, pages);
                return;
            }
            batch = new RowBatch(encoding, path, bucket, stock.bucketCount());
            batch.addWithPages(row, pages);
            queue.addLast(batch);
            stock.register(batch);
        }
        stock.wakeSender();
    }

    @Nullable
    private static RowBatch openBatchOf(Deque<WriteBatch> queue) {
        WriteBatch last = queue.peekLast();
        return last instanceof RowBatch && !last.isClosed() ? (RowBatch) last : null;
    }

    private Deque<WriteBatch> queueOf(int bucket) throws Fallback {
        while (queues.size() <= bucket) {
            queues.add(null);
        }
        if (queues.get(bucket) == null) {
            queues.set(bucket, stock.queueOf(bucket));
        }
        return queues.get(bucket);
    }
}
