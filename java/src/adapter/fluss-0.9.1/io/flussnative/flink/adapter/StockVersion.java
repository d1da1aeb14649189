package io.flussnative.flink.adapter;

import io.flussnative.flink.metrics.ReaderMetrics;
import io.flussnative.flink.options.Fallback;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.client.metrics.ScannerMetricGroup;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.flink.source.FlinkSource;
import org.apache.fluss.flink.source.emitter.FlinkRecordEmitter;
import org.apache.fluss.flink.source.metrics.FlinkSourceReaderMetrics;
import org.apache.fluss.flink.source.reader.FlinkSourceSplitReader;
import org.apache.fluss.flink.source.split.HybridSnapshotLogSplit;
import org.apache.fluss.flink.source.split.SourceSplitBase;
import org.apache.fluss.flink.source.split.SourceSplitState;
import org.apache.fluss.metadata.TableBucket;

/** All that is particular to the 0.9.1 connector. */
@Internal
public final class StockVersion<T> {
    /** Whether the enumerator gives each partition the table's number of buckets. */
    public static final boolean ASSUMES_ONE_BUCKET_COUNT = true;

    /** Whether the enumerator filters partitions by comparing their values as text. */
    public static final boolean COMPARES_PARTITIONS_BY_NAME = true;

    static final String ROW_TYPE_FIELD = "sourceOutputType";

    StockVersion(FlinkSource<T> source) throws Fallback {}

    boolean projectsOutput() {
        return false;
    }

    /** The encoded predicate by which servers may skip log batches. */
    public Optional<byte[]> batchFilter() {
        return Optional.empty();
    }

    public FlinkRecordEmitter<T> newEmitter(StockScan<T> scan) {
        return new FlinkRecordEmitter<>(scan.deserializer);
    }

    public FlinkSourceSplitReader newSplitReader(
            StockScan<T> scan, Configuration config, ReaderMetrics metrics) {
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
