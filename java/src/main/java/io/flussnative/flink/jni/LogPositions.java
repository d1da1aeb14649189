package io.flussnative.flink.jni;

import org.apache.flink.annotation.Internal;

/** What the log records about each row of a batch. */
@Internal
public final class LogPositions {
    public final long[] offsets;
    public final long[] commitTimestamps;

    /** The byte values of Fluss's {@code ChangeType}. */
    public final byte[] changeTypes;

    /** Where to resume once the batch is consumed, which can lie beyond its last row. */
    public final long nextOffset;

    public final long highWatermark;

    LogPositions(CArray batch, long nextOffset, long highWatermark) {
        this.offsets = batch.child(1).longs();
        this.commitTimestamps = batch.child(2).longs();
        this.changeTypes = batch.child(3).fixedWidth(1).array();
        this.nextOffset = nextOffset;
        this.highWatermark = highWatermark;
    }
}
