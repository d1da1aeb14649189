package io.flussnative.flink.testing;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;

/** Gives a query's rows to a {@link Capture} in Flink's internal form, with no conversion. */
public final class CaptureSinkFactory implements DynamicTableSinkFactory {
    private static final String IDENTIFIER = "capture";
    private static final ConfigOption<String> ID =
            ConfigOptions.key("id").stringType().noDefaultValue();

    private static final ConfigOption<Boolean> UPSERTS =
            ConfigOptions.key("upserts").booleanType().defaultValue(false);

    static TableDescriptor descriptor(Capture capture, boolean upserts) {
        return TableDescriptor.forConnector(IDENTIFIER)
                .option(ID, capture.id)
                .option(UPSERTS, upserts)
                .build();
    }

    @Override
    public String factoryIdentifier() {
        return IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(ID);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(UPSERTS);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        Configuration options = Configuration.fromMap(context.getCatalogTable().getOptions());
        return new Sink(options.get(ID), options.get(UPSERTS));
    }

    private static final class Sink implements DynamicTableSink, DataStreamSinkProvider {
        private final String id;
        private final boolean upserts;

        Sink(String id, boolean upserts) {
            this.upserts = upserts;
            this.id = id;
        }

        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return upserts ? ChangelogMode.upsert() : requested;
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return this;
        }

        @Override
        public DataStreamSink<?> consumeDataStream(
                ProviderContext context, DataStream<RowData> stream) {
            return Capture.attach(id, stream);
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return IDENTIFIER;
        }
    }
}
