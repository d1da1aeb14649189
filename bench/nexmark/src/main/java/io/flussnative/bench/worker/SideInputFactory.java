package io.flussnative.bench.worker;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;

/** The connector {@code side-input} of Nexmark's q13: ten thousand numbers and their texts. */
public final class SideInputFactory implements DynamicTableSourceFactory, OptionlessFactory {
    @Override
    public String factoryIdentifier() {
        return "side-input";
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new InMemory();
    }

    public static final class InMemory extends LookupFunction implements LookupTableSource {
        private static final long serialVersionUID = 1L;
        private static final int KEYS = 10_000;

        private transient Map<Long, List<RowData>> rows;

        @Override
        public void open(FunctionContext context) {
            rows = new HashMap<>();
            for (long key = 0; key < KEYS; key++) {
                rows.put(
                        key,
                        List.of(GenericRowData.of(key, StringData.fromString("value " + key))));
            }
        }

        @Override
        public Collection<RowData> lookup(RowData key) {
            return rows.getOrDefault(key.getLong(0), List.of());
        }

        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            return LookupFunctionProvider.of(this);
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "side input";
        }
    }
}
