package io.flussnative.flink.sink;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.fluss.client.write.ForeignLogBatch;
import org.apache.fluss.flink.row.FlinkAsFlussRow;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.metadata.PhysicalTablePath;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.record.LogRecordBatchFormat;
import org.apache.fluss.record.bytesview.BytesView;
import org.apache.fluss.record.bytesview.MultiBytesView;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.PaddingRow;

/**
 * A batch in stock's queue that holds Flink's binary rows, in pages of stock's buffer. When the
 * sender asks for its bytes, Rust encodes the rows, and the result takes their place in those
 * pages.
 *
 * <p>Rows are added under the queue's monitor, under which the sender also takes the batch out.
 */
final class RowBatch extends ForeignLogBatch {
    private final Encoding encoding;
    private final long fullAt;
    private final List<MemorySegment> pooled = new ArrayList<>();
    private final List<ByteBuffer> payload = new ArrayList<>();

    /** Null once they are encoded, or their pages are given back. */
    @Nullable private volatile RowPages rows = new RowPages();

    @Nullable private BatchHeader header;
    private volatile int size;
    private volatile boolean isClosed;
    private volatile long writerId = LogRecordBatchFormat.NO_WRITER_ID;
    private volatile int sequence = LogRecordBatchFormat.NO_BATCH_SEQUENCE;

    RowBatch(Encoding encoding, PhysicalTablePath path, int bucket, int bucketCount) {
        super(encoding.stock.table, path, bucket, bucketCount);
        this.encoding = encoding;
        fullAt = encoding.rowBytesOfAFullBatch();
        callbacks.add(
                (unusedBucket, unusedOffset, failure) -> {
                    if (failure != null) {
                        encoding.onFailure.accept(failure);
                    }
                });
    }

    /** False if the batch is closed, as it is once it is full, or if it needs another page. */
    boolean tryAdd(BinaryRowData row) {
        if (isClosed) {
            return false;
        }
        if (recordCount > 0 && rows.bytes() + RowPages.sizeOf(row) > fullAt) {
            isClosed = true;
            return false;
        }
        if (!rows.tryAdd(row)) {
            return false;
        }
        recordCount++;
        return true;
    }

    /**
     * A row that is larger than a page gets an array of its own, for which the pages only count.
     */
    void addWithPages(BinaryRowData row, List<MemorySegment> pages) {
        pooled.addAll(pages);
        rows.addPage(pages.size() == 1 ? pages.get(0).getArray() : new byte[RowPages.sizeOf(row)]);
        rows.tryAdd(row);
        recordCount++;
    }

    @Override
    public BytesView build() {
        try {
            return encoded();
        } catch (RuntimeException | Error e) {
            IOException failure =
                    new IOException("Cannot encode a batch for " + physicalTablePath(), e);
            encoding.failAll(failure);
            throw new UncheckedIOException(failure);
        }
    }

    private synchronized BytesView encoded() {
        if (rows != null) {
            encode(rows);
            rows = null;
        }
        if (header == null) {
            throw new IllegalStateException("The batch has been aborted.");
        }
        MultiBytesView.Builder bytes =
                MultiBytesView.builder().addBytes(header.bytes(writerId, sequence, payload));
        payload.forEach(it -> bytes.addBytes(MemorySegment.wrap(it.array()), 0, it.limit()));
        return bytes.build();
    }

    private void encode(RowPages pages) {
        TableInfo table = encoding.stock.table;
        header =
                new BatchHeader(
                        table.getSchemaId(),
                        recordCount,
                        statisticsOf(table, it -> forEachRow(pages, it)));
        pages.forEachPage(encoding.encoder::addRows);
        int length = encoding.encoder.encode();
        int pageSize = encoding.stock.pool.pageSize();
        for (int start = 0; start < length; start += pageSize) {
            int count = Math.min(pageSize, length - start);
            // Uncompressed columns can be larger than their rows.
            byte[] page =
                    payload.size() < pooled.size()
                            ? pooled.get(payload.size()).getArray()
                            : new byte[count];
            encoding.encoder.copyPayload(start, count, page);
            payload.add(ByteBuffer.wrap(page, 0, count));
        }
        List<MemorySegment> spare =
                pooled.subList(Math.min(payload.size(), pooled.size()), pooled.size());
        encoding.stock.pool.returnAll(spare);
        spare.clear();
        size = header.size() + length;
        encoding.learn(pages.bytes(), size);
    }

    private void forEachRow(RowPages pages, Consumer<InternalRow> action) {
        FlinkAsFlussRow view = new FlinkAsFlussRow();
        PaddingRow padded = new PaddingRow(encoding.stock.table.getRowType().getFieldCount());
        pages.forEachRow(
                encoding.stock.planned.getFieldCount(),
                it -> action.accept(padded.replaceRow(view.replace(it))));
    }

    /** Stock asks only to give them back. */
    @Override
    public synchronized List<MemorySegment> pooledMemorySegments() {
        List<MemorySegment> pages = List.copyOf(pooled);
        pooled.clear();
        rows = null;
        header = null;
        return pages;
    }

    @Override
    public int estimatedSizeInBytes() {
        RowPages waiting = rows;
        return waiting == null ? size : encoding.estimatedSizeOf(waiting.bytes());
    }

    @Override
    public boolean isLogBatch() {
        return true;
    }

    @Override
    public void close() {
        isClosed = true;
        reopened = false;
    }

    @Override
    public boolean isClosed() {
        return isClosed;
    }

    @Override
    public void abortRecordAppends() {
        isClosed = true;
    }

    @Override
    public void setWriterState(long writerId, int sequence) {
        this.writerId = writerId;
        this.sequence = sequence;
    }

    @Override
    public void resetWriterState(long writerId, int sequence) {
        super.resetWriterState(writerId, sequence);
        setWriterState(writerId, sequence);
    }

    @Override
    public long writerId() {
        return writerId;
    }

    @Override
    public int batchSequence() {
        return sequence;
    }
}
