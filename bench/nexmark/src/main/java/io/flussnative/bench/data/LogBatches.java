package io.flussnative.bench.data;

import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.fluss.flink.row.FlinkAsFlussRow;
import org.apache.fluss.memory.UnmanagedPagedOutputView;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.record.MemoryLogRecordsArrowBuilder;
import org.apache.fluss.row.arrow.ArrowWriter;
import org.apache.fluss.row.arrow.ArrowWriterPool;
import org.apache.fluss.rpc.gateway.TabletServerGateway;
import org.apache.fluss.rpc.messages.ErrorMessage;
import org.apache.fluss.rpc.messages.ProduceLogRequest;

/** Appends to a log table. */
final class LogBatches implements Batches {
    private final TableInfo table;
    private final ArrowWriterPool writers;
    private final MemoryLogRecordsArrowBuilder[] open;

    LogBatches(TableInfo table, ArrowWriterPool writers) {
        this.table = table;
        this.writers = writers;
        open = new MemoryLogRecordsArrowBuilder[table.getNumBuckets()];
    }

    @Override
    public void add(int bucket, RowData row) throws Exception {
        if (open[bucket] == null) {
            ArrowWriter writer =
                    writers.getOrCreateWriter(
                            table.getTableId(),
                            table.getSchemaId(),
                            LARGEST_BATCH_BYTES,
                            table.getRowType(),
                            table.getTableConfig().getArrowCompressionInfo());
            open[bucket] =
                    MemoryLogRecordsArrowBuilder.builder(
                            table.getSchemaId(),
                            writer,
                            new UnmanagedPagedOutputView(PAGE_BYTES),
                            true);
        }
        open[bucket].append(ChangeType.APPEND_ONLY, new FlinkAsFlussRow().replace(row));
    }

    @Override
    public CompletableFuture<Stream<? extends ErrorMessage>> send(
            int bucket, TabletServerGateway leader) throws Exception {
        ProduceLogRequest request =
                new ProduceLogRequest()
                        .setTableId(table.getTableId())
                        .setAcks(ALL_REPLICAS)
                        .setTimeoutMs(TIMEOUT_MILLIS);
        open[bucket].close();
        request.addBucketsReq().setBucketId(bucket).setRecordsBytesView(open[bucket].build());
        open[bucket] = null;
        return leader.produceLog(request).thenApply(reply -> reply.getBucketsRespsList().stream());
    }
}
