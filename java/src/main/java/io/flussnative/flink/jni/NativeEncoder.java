package io.flussnative.flink.jni;

import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.compression.ArrowCompressionInfo;
import org.apache.fluss.compression.ArrowCompressionType;
import org.apache.fluss.types.RowType;

/**
 * Turns Flink's binary rows into the payloads of ARROW log batches, on the calling thread. One
 * thread may encode, and any may close it. After a failure it is of no more use.
 */
@Internal
public final class NativeEncoder implements AutoCloseable {
    private final long handle;

    /** The rows have the first {@code arity} of the table's columns, and the others are null. */
    public NativeEncoder(RowType columns, int arity, ArrowCompressionInfo compression) {
        Object codec =
                compression.getCompressionType() == ArrowCompressionType.ZSTD
                        ? Map.of("zstd", compression.getCompressionLevel())
                        : compression.getCompressionType();
        handle =
                Jni.openEncoder(
                        DescriptorJson.of(
                                Map.of(
                                        "columns",
                                        columns.getFields(),
                                        "arity",
                                        arity,
                                        "compression",
                                        codec)));
    }

    /** Takes rows that each follow their length, in four bytes. */
    public void addRows(byte[] page, int length) {
        Jni.addRows(handle, page, length);
    }

    /** Makes one payload of the rows that were added since the last, and returns its size. */
    public int encode() {
        return Jni.encode(handle);
    }

    /** Copies a part of that payload to the start of {@code target}. */
    public void copyPayload(int start, int length, byte[] target) {
        Jni.copyPayload(handle, start, length, target);
    }

    @Override
    public void close() {
        Jni.closeEncoder(handle);
    }
}
