package io.flussnative.flink.stock;

import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.InstantiationUtil;
import org.apache.fluss.client.metrics.ScannerMetricGroup;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.flink.source.FlinkSource;
import org.apache.fluss.flink.source.emitter.FlinkRecordEmitter;
import org.apache.fluss.flink.source.metrics.FlinkSourceReaderMetrics;
import org.apache.fluss.flink.source.reader.FlinkSourceSplitReader;
import org.apache.fluss.flink.source.split.HybridSnapshotLogSplit;
import org.apache.fluss.flink.source.split.SourceSplitBase;
import org.apache.fluss.flink.source.split.SourceSplitState;
import org.apache.fluss.flink.source.state.SourceEnumeratorState;
import org.apache.fluss.lake.source.LakeSource;
import org.apache.fluss.metadata.TableBucket;

/** All that is particular to the 0.9.1 connector. */
@Internal
public final class StockVersion<T> {
    /** Whether the enumerator gives each partition the table's number of buckets. */
    public static final boolean ASSUMES_ONE_BUCKET_COUNT = true;

    /** Whether the enumerator takes every partition value for text, in filters and in lakes. */
    public static final boolean TAKES_PARTITIONS_FOR_TEXT = true;

    /** Whether a partition that is made later is also read from the scan's startup position. */
    public static final boolean STARTS_NEW_PARTITIONS_LATE = true;

    static final String ROW_TYPE_FIELD = "sourceOutputType";

    StockVersion(FlinkSource<T> source) throws Fallback {}

    boolean projectsOutput() {
        return false;
    }

    /** The condition by which servers may skip log batches. */
    public Expr batchFilter() {
        return Expr.TRUE;
    }

    /** A copy that shares no filter and no projection with {@code lake}. */
    public static LakeSource<?> copyOf(LakeSource<?> lake) {
        return InstantiationUtil.cloneUnchecked(lake);
    }

    public FlinkRecordEmitter<T> newEmitter(StockScan<T> scan) {
        return new FlinkRecordEmitter<>(scan.deserializer);
    }

    public FlinkSourceSplitReader newSplitReader(
            StockScan<T> scan, Configuration config, StockMetrics metrics) {
        FlinkSourceReaderMetrics forwarding =
                new FlinkSourceReaderMetrics(metrics.group()) {
                    @Override
                    public void reportRecordEventTime(long lag) {
                        metrics.reportFetchLag(lag);
                    }

                    // Our reader tracks the offsets of all splits.
                    @Override
                    public void registerTableBucket(TableBucket bucket) {}

                    @Override
                    public void recordCurrentOffset(TableBucket bucket, long offset) {}
                };
        return new FlinkSourceSplitReader(
                config,
                scan.table,
                scan.rowType,
                scan.projectedFields,
                forwarding,
                scan.lakeSource);
    }

    /** Adds the metrics that this version's log scanner registers by itself. */
    public static void completeScannerMetrics(ScannerMetricGroup group, LongSupplier recordsLag) {}

    /** The state from which the enumerator of a scan with a lake goes on where it stopped. */
    public static SourceEnumeratorState forRestoreWithLake(SourceEnumeratorState state) {
        if (state.getRemainingHybridLakeFlussSplits() != null
                || state.getAssignedBuckets().isEmpty()) {
            return state;
        }
        // The job began without the lake. With no list of splits, this version would plan it now.
        return new SourceEnumeratorState(
                state.getAssignedBuckets(),
                state.getAssignedPartitions(),
                List.of(),
                state.getLeaseId());
    }

    /** The state of the split, if it is one that the servers scan. */
    public static Optional<SourceSplitState> serverScanState(SourceSplitBase split) {
        return Optional.empty();
    }

    /** Whether the split gives the table's state at its stopping offset, and no changelog. */
    public static boolean isMergedWithLog(HybridSnapshotLogSplit split) {
        return false;
    }

    public static Optional<Long> logStoppingOffset(HybridSnapshotLogSplit split) {
        return Optional.empty();
    }
}
