package io.flussnative.bench.data;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.fluss.flink.row.FlinkAsFlussRow;
import org.apache.fluss.memory.UnmanagedPagedOutputView;
import org.apache.fluss.metadata.KvFormat;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.record.KvRecordBatchBuilder;
import org.apache.fluss.row.BinaryRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.encode.KeyEncoder;
import org.apache.fluss.row.encode.RowEncoder;
import org.apache.fluss.rpc.gateway.TabletServerGateway;
import org.apache.fluss.rpc.messages.ErrorMessage;
import org.apache.fluss.rpc.messages.PutKvRequest;

/** Upserts to, and deletes from, a primary-key table. */
final class KvBatches implements Batches {
    private final TableInfo table;
    private final KvFormat format;
    private final KeyEncoder keys;
    private final RowEncoder values;
    private final InternalRow.FieldGetter[] fields;
    private final KvRecordBatchBuilder[] open;

    KvBatches(TableInfo table) {
        this.table = table;
        format = table.getTableConfig().getKvFormat();
        keys =
                KeyEncoder.ofPrimaryKeyEncoder(
                        table.getRowType(),
                        table.getPhysicalPrimaryKeys(),
                        table.getTableConfig(),
                        table.isDefaultBucketKey());
        values = RowEncoder.create(format, table.getRowType());
        fields = InternalRow.createFieldGetters(table.getRowType());
        open = new KvRecordBatchBuilder[table.getNumBuckets()];
    }

    @Override
    public void add(int bucket, RowData row) throws IOException {
        if (open[bucket] == null) {
            open[bucket] =
                    KvRecordBatchBuilder.builder(
                            table.getSchemaId(),
                            LARGEST_BATCH_BYTES,
                            new UnmanagedPagedOutputView(PAGE_BYTES),
                            format);
        }
        InternalRow converted = new FlinkAsFlussRow().replace(row);
        BinaryRow value = row.getRowKind() == RowKind.DELETE ? null : encode(converted);
        open[bucket].append(keys.encodeKey(converted), value);
    }

    @Override
    public CompletableFuture<Stream<? extends ErrorMessage>> send(
            int bucket, TabletServerGateway leader) throws IOException {
        PutKvRequest request =
                new PutKvRequest()
                        .setTableId(table.getTableId())
                        .setAcks(ALL_REPLICAS)
                        .setTimeoutMs(TIMEOUT_MILLIS);
        open[bucket].close();
        request.addBucketsReq().setBucketId(bucket).setRecordsBytesView(open[bucket].build());
        open[bucket] = null;
        return leader.putKv(request).thenApply(reply -> reply.getBucketsRespsList().stream());
    }

    private BinaryRow encode(InternalRow row) {
        values.startNewRow();
        for (int i = 0; i < fields.length; i++) {
            values.encodeField(i, fields[i].getFieldOrNull(row));
        }
        return values.finishRow();
    }
}
