package io.flussnative.flink.sink;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.stock.sink.StockWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import javax.annotation.Nullable;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.fluss.client.table.getter.PartitionGetter;
import org.apache.fluss.flink.row.FlinkAsFlussRow;
import org.apache.fluss.metadata.PhysicalTablePath;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.row.encode.KeyEncoder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts rows into the queues of stock's writer, in batches that Rust encodes. Stock's own classes
 * name each row's partition and bucket. A row that stock's writer gets instead keeps its place in
 * the queue.
 */
@SuppressWarnings("try") // Flink's interface lets closing be interrupted.
final class NativeSinkWriter implements SinkWriter<RowData> {
    private static final Logger LOG = LoggerFactory.getLogger(NativeSinkWriter.class);

    private final SinkWriter<RowData> stock;
    private final TableInfo table;
    private final MailboxExecutor mailbox;
    private final SinkRows rows;
    private final FlinkAsFlussRow view = new FlinkAsFlussRow();
    @Nullable private final PartitionGetter partitionNames;
    @Nullable private final KeyEncoder bucketKeys;

    /** By name, which is null in a table without partitions. */
    private final Map<String, PartitionWriter> partitions = new HashMap<>();

    private final Counter sent;
    private final Counter errors;
    private final Counter nativeRows;
    private final Counter fallbackRows;
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private final Encoding encoding;
    private final long mostRowBytes;
    private boolean isFailureCounted;

    NativeSinkWriter(SinkWriter<RowData> stock, StockWriter parts, WriterInitContext context) {
        this.stock = stock;
        table = parts.table;
        mailbox = context.getMailboxExecutor();
        rows = new SinkRows(parts.planned);
        partitionNames =
                table.isPartitioned()
                        ? new PartitionGetter(table.getRowType(), table.getPartitionKeys())
                        : null;
        bucketKeys =
                table.getBucketKeys().isEmpty()
                        ? null
                        : KeyEncoder.ofBucketKeyEncoder(
                                table.getRowType(),
                                table.getBucketKeys(),
                                table.getTableConfig().getDataLakeFormat().orElse(null));
        sent = context.metricGroup().getNumRecordsSendCounter();
        errors = context.metricGroup().getNumRecordsOutErrorsCounter();
        MetricGroup ours = context.metricGroup().addGroup("fluss").addGroup("native");
        nativeRows = ours.counter("nativeRowsWritten");
        fallbackRows = ours.counter("fallbackRowsWritten");
        encoding = new Encoding(parts, this::noteFailure);
        mostRowBytes = encoding.mostRowBytes();
    }

    @Override
    public void write(RowData row, Context context) throws IOException, InterruptedException {
        throwIfFailed();
        if (tryWrite(row)) {
            sent.inc();
            nativeRows.inc();
        } else {
            stock.write(row, context);
            fallbackRows.inc();
        }
    }

    private boolean tryWrite(RowData row) throws IOException {
        try {
            BinaryRowData binary = rows.binary(row);
            if (binary == null || binary.getSizeInBytes() > mostRowBytes) {
                return false;
            }
            view.replace(row);
            String name = partitionNames == null ? null : partitionNames.getPartition(view);
            PartitionWriter partition = partitions.get(name);
            if (partition == null) {
                partition =
                        new PartitionWriter(
                                encoding, PhysicalTablePath.of(table.getTablePath(), name));
                partitions.put(name, partition);
            }
            return partition.tryAdd(binary, bucketKeys == null ? null : bucketKeys.encodeKey(view));
        } catch (Fallback | IOException | RuntimeException e) {
            // A client that has stopped does not say why, but its batches have.
            throwIfFailed();
            throw new IOException(
                    "Cannot write a row to " + table.getTablePath() + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void flush(boolean isEndOfInput) throws IOException, InterruptedException {
        throwIfFailed();
        stock.flush(isEndOfInput);
        throwIfFailed();
    }

    private void noteFailure(Exception cause) {
        if (failure.compareAndSet(null, cause)) {
            try {
                mailbox.execute(this::throwIfFailed, "Fail for a write to Fluss");
            } catch (RejectedExecutionException closing) {
                LOG.debug("A write has failed while its task was closing", cause);
            }
        }
    }

    private void throwIfFailed() throws IOException {
        Exception cause = failure.get();
        if (cause != null) {
            if (!isFailureCounted) {
                isFailureCounted = true;
                errors.inc();
            }
            throw new IOException("A write to " + table.getTablePath() + " has failed.", cause);
        }
    }

    /** Stock's client sends what is left as it closes, and so the encoder must outlive it. */
    @Override
    public void close() throws Exception {
        try {
            if (failure.get() != null) {
                encoding.failAll(failure.get());
            }
            stock.close();
        } finally {
            encoding.encoder.close();
        }
        LOG.info(
                "Wrote {}: {} rows by native code, {} by stock code",
                table.getTablePath(),
                nativeRows.getCount(),
                fallbackRows.getCount());
        if (!isFailureCounted) {
            throwIfFailed();
        }
    }
}
