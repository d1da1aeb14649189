package io.flussnative.bench.worker;

import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Hashes a row's kind and every byte of its values, cheaply, whatever class holds them. */
public final class RowHasher {
    private interface FieldHasher {
        long hash(RowData row, int position);
    }

    private static final long ODD_MULTIPLIER = 0x9e3779b97f4a7c15L;
    private static final long NULL_HASH = 0x5851f42d4c957f2dL;

    private static final FieldHasher IGNORED = (row, position) -> NULL_HASH;

    private final FieldHasher[] fields;

    public RowHasher(RowType type) {
        this(type, List.of());
    }

    /** Of these columns only, unless there are none. */
    RowHasher(RowType type, List<String> columns) {
        fields =
                type.getFields().stream()
                        .map(
                                field ->
                                        columns.isEmpty() || columns.contains(field.getName())
                                                ? of(field.getType())
                                                : IGNORED)
                        .toArray(FieldHasher[]::new);
    }

    public long hash(RowData row) {
        return hashValues(row, row.getRowKind().toByteValue());
    }

    long hashValues(RowData row, long seed) {
        long hash = mix(NULL_HASH, seed);
        for (int i = 0; i < fields.length; i++) {
            hash = mix(hash, row.isNullAt(i) ? NULL_HASH : fields[i].hash(row, i));
        }
        return mix(hash, 0);
    }

    private static FieldHasher of(LogicalType type) {
        switch (type.getTypeRoot()) {
            case INTEGER:
                return RowData::getInt;
            case BIGINT:
                return RowData::getLong;
            case CHAR:
            case VARCHAR:
                return (row, i) -> hash((BinaryStringData) row.getString(i));
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                int fraction = LogicalTypeChecks.getPrecision(type);
                return (row, i) -> hash(row.getTimestamp(i, fraction));
            case DECIMAL:
                int precision = LogicalTypeChecks.getPrecision(type);
                int scale = LogicalTypeChecks.getScale(type);
                return (row, i) -> hash(row.getDecimal(i, precision, scale));
            default:
                throw new IllegalArgumentException("The benchmark's sink cannot hash " + type);
        }
    }

    private static long hash(TimestampData time) {
        return time.getMillisecond() * 1_000_000 + time.getNanoOfMillisecond();
    }

    private static long hash(DecimalData decimal) {
        return decimal.toBigDecimal().hashCode();
    }

    private static long hash(BinaryStringData text) {
        text.ensureMaterialized();
        MemorySegment[] segments = text.getSegments();
        return segments.length == 1
                ? hash(segments[0], text.getOffset(), text.getSizeInBytes())
                : hash(MemorySegmentFactory.wrap(text.toBytes()), 0, text.getSizeInBytes());
    }

    private static long hash(MemorySegment bytes, int start, int length) {
        long hash = mix(0, length);
        int end = start + length;
        if (length < Long.BYTES) {
            for (int at = start; at < end; at++) {
                hash = mix(hash, bytes.get(at));
            }
            return hash;
        }
        int lastWord = end - Long.BYTES;
        for (int at = start; at < lastWord; at += Long.BYTES) {
            hash = mix(hash, bytes.getLong(at));
        }
        return mix(hash, bytes.getLong(lastWord));
    }

    private static long mix(long hash, long value) {
        long product = (hash ^ value) * ODD_MULTIPLIER;
        return product ^ (product >>> 32);
    }
}
