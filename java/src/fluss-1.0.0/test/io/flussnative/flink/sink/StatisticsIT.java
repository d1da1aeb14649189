package io.flussnative.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.jni.NativeLibrary;
import io.flussnative.flink.stock.sink.StockWriter;
import io.flussnative.flink.testing.Cleanup;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.metrics.groups.InternalSinkWriterMetricGroup;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.types.Row;
import org.apache.fluss.client.metadata.ClientSchemaGetter;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.flink.sink.serializer.RowDataSerializationSchema;
import org.apache.fluss.flink.sink.writer.AppendSinkWriter;
import org.apache.fluss.metadata.PhysicalTablePath;
import org.apache.fluss.record.LogRecordBatch;
import org.apache.fluss.record.LogRecordBatchStatistics;
import org.apache.fluss.record.LogRecordReadContext;
import org.apache.fluss.record.MemoryLogRecords;
import org.apache.fluss.shaded.netty4.io.netty.buffer.ByteBufUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Only 1.0 servers take a batch with statistics, so this one goes to the connector's own parser
 * instead.
 */
@Tag("connector-1.0")
class StatisticsIT extends IntegrationTest {
    @Test
    void aBatchHasTheLeastAndGreatestValuesAndTheCountsOfNulls() throws Exception {
        TestTable table = table(ID_AND_VALUE).withoutStatistics().create();
        table.editDescription(
                "\"properties\":{", "\"properties\":{\"table.statistics.columns\":\"*\",");
        Configuration config =
                Configuration.fromMap(
                        Map.of("bootstrap.servers", fluss().cluster().bootstrapServers()));
        var writer =
                new AppendSinkWriter<>(
                        table.path(),
                        config,
                        table.type(),
                        null,
                        new RowDataSerializationSchema(true, false));
        writer.initialize(
                InternalSinkWriterMetricGroup.wrap(
                        UnregisteredMetricGroups.createUnregisteredOperatorMetricGroup()));
        Cleanup.afterTest(() -> Cleanup.inBackground(writer));
        NativeLibrary.load(System.getProperty("java.io.tmpdir"));
        StockWriter stock = new StockWriter(writer);
        Encoding encoding = new Encoding(stock, failure -> {});
        Cleanup.afterTest(encoding.encoder::close);
        RowBatch batch = new RowBatch(encoding, PhysicalTablePath.of(table.path()), 0, 1);
        for (Row row : List.of(Row.of(5L, "a long text"), Row.of(-3L, null), Row.of(9L, "b"))) {
            batch.addWithPages(
                    new SinkRows(table.type()).binary(Rows.toInternal(table.type()).apply(row)),
                    stock.pool.allocatePages(1));
        }
        batch.setWriterState(7, 11);

        LogRecordBatch parsed =
                MemoryLogRecords.pointToBytes(ByteBufUtil.getBytes(batch.build().getByteBuf()))
                        .batches()
                        .iterator()
                        .next();

        parsed.ensureValid();
        assertThat(List.of(parsed.writerId(), (long) parsed.batchSequence(), (long) parsed.magic()))
                .containsExactly(7L, 11L, 1L);
        var schemas =
                new ClientSchemaGetter(table.path(), stock.table.getSchemaInfo(), table.admin());
        try (var context =
                        LogRecordReadContext.createArrowReadContext(
                                stock.table.getRowType(), stock.table.getSchemaId(), schemas);
                var records = parsed.records(context)) {
            LogRecordBatchStatistics statistics = parsed.getStatistics(context).orElseThrow();
            assertThat(statistics.getNullCounts()).containsExactly(0, 1);
            assertThat(List.of(statistics.getMinValues(), statistics.getMaxValues()))
                    .map(it -> it.getLong(0) + " " + it.getString(1))
                    .containsExactly("-3 a long text", "9 b");
            List<Long> ids = new ArrayList<>();
            records.forEachRemaining(it -> ids.add(it.getRow().getLong(0)));
            assertThat(ids).containsExactly(5L, -3L, 9L);
        }
    }
}
