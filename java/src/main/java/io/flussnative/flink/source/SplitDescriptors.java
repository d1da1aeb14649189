package io.flussnative.flink.source;

import io.flussnative.flink.jni.SplitDescriptor;
import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.Range;
import org.apache.fluss.flink.source.split.HybridSnapshotLogSplit;

/** Tells the native reader what is left of a split in its present phase. */
final class SplitDescriptors {
    private final Expr batchFilter;
    private final LakeSplits lake;

    SplitDescriptors(Expr batchFilter, LakeSplits lake) {
        this.batchFilter = batchFilter;
        this.lake = lake;
    }

    SplitDescriptor ofRest(ActiveSplit split) throws Fallback {
        if (split.phase == ActiveSplit.Phase.NATIVE_LOG) {
            return new SplitDescriptor.Log(split.remainingLog(), batchFilter);
        }
        if (split.assigned.isLakeSplit()) {
            return lake.describe(split.checkpoint());
        }
        HybridSnapshotLogSplit snapshot = split.checkpoint().asHybridSnapshotLogSplit();
        Range tail =
                split.hasLogPhase()
                        ? null
                        : new Range(snapshot.getLogStartingOffset(), split.stoppingOffset);
        return new SplitDescriptor.Snapshot(
                split.bucket(), snapshot.getSnapshotId(), tail, snapshot.recordsToSkip());
    }
}
