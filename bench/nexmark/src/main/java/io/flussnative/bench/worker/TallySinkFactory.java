package io.flussnative.bench.worker;

import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.types.logical.RowType;

/** The connector {@code tally}: see {@link TallySink}. */
public final class TallySinkFactory implements DynamicTableSinkFactory, OptionlessFactory {
    @Override
    public String factoryIdentifier() {
        return "tally";
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new TableSink((RowType) context.getPhysicalRowDataType().getLogicalType());
    }

    private static final class TableSink implements DynamicTableSink {
        private final RowType type;

        TableSink(RowType type) {
            this.type = type;
        }

        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return requested;
        }

        @Override
        @SuppressWarnings("deprecation")
        public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
            return org.apache.flink.table.connector.sink.SinkFunctionProvider.of(
                    new TallySink(type));
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "tally";
        }
    }
}
