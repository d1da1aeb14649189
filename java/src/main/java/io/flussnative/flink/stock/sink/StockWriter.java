package io.flussnative.flink.stock.sink;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.stock.StockFields;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.client.FlussConnection;
import org.apache.fluss.client.metadata.MetadataUpdater;
import org.apache.fluss.client.metrics.WriterMetricGroup;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.write.DynamicPartitionCreator;
import org.apache.fluss.client.write.RecordAccumulator;
import org.apache.fluss.client.write.WriterClient;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.memory.LazyMemorySegmentPool;
import org.apache.fluss.metadata.TableInfo;

/** The parts of one of stock's sink writers that has been opened. */
@Internal
public final class StockWriter {
    public final Configuration config;
    public final TableInfo table;

    /** The columns that the job was planned for. */
    public final RowType planned;

    public final WriterClient client;
    public final MetadataUpdater metadata;
    public final DynamicPartitionCreator partitionCreator;
    public final RecordAccumulator accumulator;
    public final LazyMemorySegmentPool pool;

    public StockWriter(SinkWriter<?> writer) throws Fallback {
        FlussConnection connection = StockFields.read(writer, "connection", FlussConnection.class);
        config = connection.getConfiguration();
        table = StockFields.<Table>read(writer, "table", Table.class).getTableInfo();
        planned = StockFields.read(writer, "tableRowType", RowType.class);
        client = connection.getOrCreateWriterClient();
        metadata = connection.getMetadataUpdater();
        partitionCreator =
                StockFields.read(client, "dynamicPartitionCreator", DynamicPartitionCreator.class);
        accumulator = StockFields.read(client, "accumulator", RecordAccumulator.class);
        pool = StockFields.read(accumulator, "writerBufferPool", LazyMemorySegmentPool.class);
    }

    /** Must come before the first row. */
    public void keepSenderFromSpinning() throws Fallback {
        WriterMetricGroup metrics =
                StockFields.read(client, "writerMetricGroup", WriterMetricGroup.class);
        StockFields.write(
                accumulator,
                "nodesDrainIndex",
                new PausingDrainIndex(metrics.recordsSendTotal()::getCount));
    }

    /** Whether the client takes no more batches. */
    public boolean isClosed() throws Fallback {
        return StockFields.<Boolean>read(accumulator, "closed", Boolean.class);
    }
}
