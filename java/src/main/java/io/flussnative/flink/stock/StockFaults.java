package io.flussnative.flink.stock;

import static java.util.stream.Collectors.toList;

import io.flussnative.flink.scan.LakeGate;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The faults of the bundled connector that a scan of one table could meet. */
@Internal
public final class StockFaults implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(StockFaults.class);

    /** For a DataStream source, whose table is not known at planning. */
    public static final StockFaults UNKNOWN = new StockFaults(List.of(), false);

    /** The types of the partition key, by which we name a lake's partitions where stock cannot. */
    public final ArrayList<LogicalType> partitionTypes;

    private final boolean isPartitionedLake;

    /**
     * Faults that we only warn of: mending them would change a checkpoint's format or the job's
     * graph.
     */
    private final ArrayList<String> warnings = new ArrayList<>();

    @Nullable private String lakeRefusal;

    private StockFaults(List<LogicalType> partitionTypes, boolean isPartitionedLake) {
        this.partitionTypes = new ArrayList<>(partitionTypes);
        this.isPartitionedLake = isPartitionedLake;
    }

    public static StockFaults of(
            DynamicTableSource stock, ResolvedCatalogTable table, boolean isBatchJob) {
        RowType row = (RowType) table.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
        StockFaults faults =
                new StockFaults(
                        table.getPartitionKeys().stream()
                                .map(it -> row.getTypeAt(row.getFieldIndex(it)))
                                .collect(toList()),
                        isPartitionedLake(table));
        faults.lakeRefusal = LakeGate.refusal(table.getOptions()).orElse(null);
        if (isBatchJob) {
            return faults;
        }
        Map<String, String> options = table.getOptions();
        boolean startsAtLatest = "latest".equalsIgnoreCase(options.get("scan.startup.mode"));
        if (StockVersion.STARTS_NEW_PARTITIONS_LATE && startsAtLatest && table.isPartitioned()) {
            faults.warnings.add(
                    "a new partition is read only from when it is discovered, so its first rows are lost."
                            + " Set 'scan.startup.mode' to 'timestamp', or use the jar for connector 1.0.0.");
        }
        if (!(stock instanceof SupportsWatermarkPushDown)
                && !table.getResolvedSchema().getWatermarkSpecs().isEmpty()
                && !startsAtLatest
                && (table.isPartitioned() || !"1".equals(options.get("bucket.num")))) {
            faults.warnings.add(
                    "the buckets of a subtask share one watermark, so most rows of a backlog are late."
                            + " Give each bucket a subtask of its own, or use the jar for connector 1.0.0.");
        }
        return faults;
    }

    public static boolean isPartitionedLake(ResolvedCatalogTable table) {
        return table.isPartitioned()
                && Boolean.parseBoolean(table.getOptions().get("table.datalake.enabled"));
    }

    /** Why stock code will read the table's lake, if its options tell that. */
    public Optional<String> lakeRefusal() {
        return Optional.ofNullable(lakeRefusal);
    }

    public void warnOfScan(String table) {
        warnings.forEach(it -> warn(table, it));
    }

    public void warnOfLimit(String table) {
        if (isPartitionedLake) {
            warn(
                    table,
                    "a LIMIT is answered without the partitions that are only in the lake. Add an ORDER BY to read them.");
        }
    }

    private static void warn(String table, String fault) {
        LOG.warn("A known fault of Fluss's connector affects {}: {}", table, fault);
    }
}
