package io.flussnative.flink.stock.lake;

import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.stock.Decorator;
import io.flussnative.flink.stock.StockFields;
import io.flussnative.flink.stock.StockVersion;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.fluss.flink.source.FlinkSource;
import org.apache.fluss.lake.serializer.SimpleVersionedSerializer;
import org.apache.fluss.lake.source.LakeSource;
import org.apache.fluss.lake.source.LakeSplit;
import org.apache.fluss.lake.source.Planner;

/**
 * Stock's lake source, with two faults of its planners mended. Splits are stored as stock's.
 *
 * <p>Iceberg lists newer files first, so under a watermark the older rows would be late. Connector
 * 0.9.1 misnames a Paimon partition that is not text, and then reads its rows from lake and log.
 *
 * <p>The public methods replace those of {@link LakeSource}, through a {@link Decorator}. This
 * class cannot implement that interface, as each connector version has another.
 */
@Internal
public final class MendedLakeSource implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String FIELD = "lakeSource";

    private final LakeSource<LakeSplit> stock;
    private final ArrayList<LogicalType> partitionTypes;

    private MendedLakeSource(LakeSource<LakeSplit> stock, List<LogicalType> partitionTypes) {
        this.stock = stock;
        this.partitionTypes = new ArrayList<>(partitionTypes);
    }

    /** Mends the source's lake source if it needs that, and says whether there is one. */
    public static boolean install(FlinkSource<?> source, List<LogicalType> partitionTypes)
            throws Fallback {
        LakeSource<?> lake = StockFields.read(source, FIELD, LakeSource.class);
        if (lake == null) {
            return false;
        }
        boolean isMisnamed =
                StockVersion.TAKES_PARTITIONS_FOR_TEXT
                        && is(lake, LakeFormat.PAIMON)
                        && !partitionTypes.stream()
                                .allMatch(it -> it.is(LogicalTypeFamily.CHARACTER_STRING));
        if (isMisnamed || is(lake, LakeFormat.ICEBERG)) {
            StockFields.write(source, FIELD, wrap(lake, partitionTypes));
        }
        return true;
    }

    @SuppressWarnings("unchecked") // Stock's own code takes every lake source for one of LakeSplit.
    private static LakeSource<?> wrap(LakeSource<?> stock, List<LogicalType> partitionTypes) {
        return Decorator.around(
                LakeSource.class,
                stock,
                new MendedLakeSource((LakeSource<LakeSplit>) stock, partitionTypes));
    }

    public LakeSource<?> copy() {
        return wrap(StockVersion.copyOf(stock), partitionTypes);
    }

    public Planner<LakeSplit> createPlanner(LakeSource.PlannerContext context) throws IOException {
        Planner<LakeSplit> planner = stock.createPlanner(context);
        return () -> mend(planner.plan());
    }

    public SimpleVersionedSerializer<LakeSplit> getSplitSerializer() {
        return new Serializer(stock.getSplitSerializer());
    }

    private List<LakeSplit> mend(List<LakeSplit> splits) throws IOException {
        try {
            if (is(stock, LakeFormat.ICEBERG)) {
                return IcebergFormat.oldestFirst(splits);
            }
            List<LakeSplit> named = new ArrayList<>();
            for (LakeSplit split : splits) {
                named.add(new NamedSplit(split, PaimonPartitions.nameOf(split, partitionTypes)));
            }
            return named;
        } catch (Fallback fallback) {
            throw new IOException(fallback.reason());
        }
    }

    private static boolean is(LakeSource<?> lake, String className) {
        return lake.getClass().getName().equals(className);
    }

    /** Only the enumerator sees these. Readers and checkpoints get stock's split. */
    @SuppressWarnings(
            "serial") // Only connector 1.0.0 makes splits Serializable, and it needs none.
    private static final class NamedSplit implements LakeSplit {
        private final LakeSplit stock;
        private final List<String> partition;

        NamedSplit(LakeSplit stock, List<String> partition) {
            this.stock = stock;
            this.partition = partition;
        }

        @Override
        public int bucket() {
            return stock.bucket();
        }

        @Override
        public List<String> partition() {
            return partition;
        }
    }

    private static final class Serializer implements SimpleVersionedSerializer<LakeSplit> {
        private final SimpleVersionedSerializer<LakeSplit> stock;

        Serializer(SimpleVersionedSerializer<LakeSplit> stock) {
            this.stock = stock;
        }

        @Override
        public int getVersion() {
            return stock.getVersion();
        }

        @Override
        public byte[] serialize(LakeSplit split) throws IOException {
            return stock.serialize(
                    split instanceof NamedSplit ? ((NamedSplit) split).stock : split);
        }

        @Override
        public LakeSplit deserialize(int version, byte[] bytes) throws IOException {
            return stock.deserialize(version, bytes);
        }
    }
}
