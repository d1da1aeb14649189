package io.flussnative.flink.source;

import org.apache.fluss.flink.source.split.HybridSnapshotLogSplit;
import org.apache.fluss.flink.source.split.LogSplit;
import org.apache.fluss.metadata.TableBucket;

/** Makes splits as the enumerator of connector 1.0.0 does. */
final class StockSplits {
    private StockSplits() {}

    static HybridSnapshotLogSplit snapshot(TableBucket bucket, long snapshotId, long logOffset) {
        return new HybridSnapshotLogSplit(
                bucket, null, snapshotId, 0, false, logOffset, LogSplit.NO_STOPPING_OFFSET, false);
    }
}
