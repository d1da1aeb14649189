package io.flussnative.flink.row;

import io.flussnative.flink.jni.CArray;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A batch of rows that the native library laid out in Flink's binary format.
 *
 * <p>The bytes are on the heap and each row is a new object, so a row stays valid whatever Flink's
 * object reuse setting is.
 */
@Internal
public final class BinaryRows implements FlinkRows {
    private final int arity;
    private final int[] offsets;
    private final MemorySegment[] segments;

    public BinaryRows(CArray rows, int arity) {
        CArray encoded = rows.child(0);
        this.arity = arity;
        this.offsets = encoded.offsets();
        this.segments = new MemorySegment[] {MemorySegmentFactory.wrap(encoded.data(offsets))};
    }

    @Override
    public BinaryRowData get(int index) {
        BinaryRowData row = new BinaryRowData(arity);
        row.pointTo(segments, offsets[index] - offsets[0], offsets[index + 1] - offsets[index]);
        return row;
    }
}
