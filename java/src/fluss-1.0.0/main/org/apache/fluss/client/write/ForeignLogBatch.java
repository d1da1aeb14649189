package org.apache.fluss.client.write;

import java.io.IOException;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.memory.MemorySegmentOutputView;
import org.apache.fluss.metadata.PhysicalTablePath;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.record.LogRecordBatchStatisticsCollector;
import org.apache.fluss.row.InternalRow;

/**
 * What connector 1.0.0 needs of a log batch that is not of its own making. It lies in stock's
 * package, to which one of the abstract methods is private.
 */
@Internal
public abstract class ForeignLogBatch extends WriteBatch {
    protected ForeignLogBatch(
            TableInfo table, PhysicalTablePath path, int bucket, int bucketCount) {
        super(
                table.getTableId(),
                bucket,
                bucketCount,
                path,
                table.getSchemaId(),
                WriteFormat.ARROW_LOG,
                false,
                System.currentTimeMillis());
    }

    /** A row that stock writes starts a batch of stock's. */
    @Override
    final boolean tryAppendRecord(WriteRecord record, WriteCallback callback) {
        return false;
    }

    /** Null if the table has none. Otherwise {@code rows} is asked to pass each row on. */
    @Nullable
    protected static byte[] statisticsOf(TableInfo table, Consumer<Consumer<InternalRow>> rows) {
        if (!table.isStatisticsEnabled()) {
            return null;
        }
        var collector =
                new LogRecordBatchStatisticsCollector(
                        table.getRowType(), table.getStatsIndexMapping());
        rows.accept(collector::processRow);
        MemorySegmentOutputView bytes =
                new MemorySegmentOutputView(collector.estimatedSizeInBytes());
        try {
            collector.writeStatistics(bytes);
            return bytes.getCopyOfBuffer();
        } catch (IOException | UnsupportedOperationException e) {
            // Stock, too, then sends a batch whose statistics are empty, and which no filter skips.
            return new byte[0];
        }
    }
}
