package io.flussnative.flink.source;

import org.apache.fluss.flink.source.split.HybridSnapshotLogSplit;
import org.apache.fluss.metadata.TableBucket;

/** Makes splits as the enumerator of connector 0.9.1 does. */
final class StockSplits {
    private StockSplits() {}

    static HybridSnapshotLogSplit snapshot(TableBucket bucket, long snapshotId, long logOffset) {
        return new HybridSnapshotLogSplit(bucket, null, snapshotId, logOffset);
    }
}
