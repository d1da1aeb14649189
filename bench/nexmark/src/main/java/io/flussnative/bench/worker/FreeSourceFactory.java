package io.flussnative.bench.worker;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.DataType;

/** The connector {@code free}: a source that only repeats ready-made binary rows. */
public final class FreeSourceFactory implements DynamicTableSourceFactory, OptionlessFactory {
    @Override
    public String factoryIdentifier() {
        return "free";
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        boolean keyed = context.getPrimaryKeyIndexes().length > 0;
        return new TableSource(
                context.getPhysicalRowDataType(),
                keyed ? ChangelogMode.all() : ChangelogMode.insertOnly());
    }

    private static final class TableSource implements ScanTableSource {
        private final DataType type;
        private final ChangelogMode changes;

        TableSource(DataType type, ChangelogMode changes) {
            this.type = type;
            this.changes = changes;
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return changes;
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            double pace = Run.current().job.freeRowsPerSecond;
            return SourceProvider.of(
                    new DataGeneratorSource<>(
                            new Repeater(type.getChildren().size()),
                            Run.current().job.sourceRows,
                            pace > 0
                                    ? RateLimiterStrategy.perSecond(pace)
                                    : RateLimiterStrategy.noOp(),
                            context.<RowData>createTypeInformation(type)));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "free";
        }
    }

    private static final class Repeater implements GeneratorFunction<Long, RowData> {
        private static final long serialVersionUID = 1L;

        private final int arity;
        private transient RowData[] rows;
        private transient boolean isPaced;

        Repeater(int arity) {
            this.arity = arity;
        }

        @Override
        public void open(SourceReaderContext context) throws IOException {
            rows = RowFile.read(Path.of(Run.current().job.freeRowsFile), arity);
            isPaced = Run.current().job.freeRowsPerSecond > 0;
        }

        @Override
        public RowData map(Long index) {
            if (isPaced) {
                Run.current().departureMicros.add(Clocks.epochMicros());
            }
            return rows[(int) (index % rows.length)];
        }
    }
}
