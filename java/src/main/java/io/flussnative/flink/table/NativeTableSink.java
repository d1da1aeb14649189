package io.flussnative.flink.table;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.sink.NativeSink;
import io.flussnative.flink.stock.Decorator;
import io.flussnative.flink.stock.sink.StockSinks;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.flink.utils.FlinkConversions;

/** The methods in which our table sink differs from stock's. Flink sees a {@link Decorator}. */
@Internal
public final class NativeTableSink {
    private final DynamicTableSink stock;
    private final String name;
    private final ResolvedCatalogTable table;
    private final NativeOptions options;

    private NativeTableSink(
            DynamicTableSink stock,
            String name,
            ResolvedCatalogTable table,
            NativeOptions options) {
        this.stock = stock;
        this.name = name;
        this.table = table;
        this.options = options;
    }

    public static DynamicTableSink wrap(
            DynamicTableSink stock,
            String name,
            ResolvedCatalogTable table,
            NativeOptions options) {
        return Decorator.around(
                DynamicTableSink.class, stock, new NativeTableSink(stock, name, table, options));
    }

    public DynamicTableSink copy() {
        return wrap(stock.copy(), name, table, options);
    }

    public DynamicTableSink.SinkRuntimeProvider getSinkRuntimeProvider(
            DynamicTableSink.Context context) {
        DynamicTableSink.SinkRuntimeProvider stocks = stock.getSinkRuntimeProvider(context);
        if (!(stocks instanceof DataStreamSinkProvider)) {
            NativeSink.fallBack(
                    name, options, new Fallback("the connector's kind of sink is not known"));
            return stocks;
        }
        return new DataStreamSinkProvider() {
            @Override
            public DataStreamSink<?> consumeDataStream(
                    ProviderContext ids, DataStream<RowData> rows) {
                return madeNative(((DataStreamSinkProvider) stocks).consumeDataStream(ids, rows));
            }

            @Override
            public Optional<Integer> getParallelism() {
                return ((DataStreamSinkProvider) stocks).getParallelism();
            }
        };
    }

    private DataStreamSink<?> madeNative(DataStreamSink<?> end) {
        RowType columns =
                (RowType) table.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
        boolean hasPrimaryKey = table.getResolvedSchema().getPrimaryKey().isPresent();
        try {
            StockSinks.decorate(
                    end,
                    it ->
                            new NativeSink(it, name, options)
                                    .judged(
                                            FlinkConversions.toFlussRowType(columns),
                                            hasPrimaryKey,
                                            table.getOptions()));
        } catch (Fallback fallback) {
            NativeSink.fallBack(name, options, fallback);
        }
        return end;
    }
}
