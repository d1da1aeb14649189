package io.flussnative.flink.row;

import io.flussnative.flink.jni.CArray;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import javax.annotation.Nullable;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericArray;
import org.apache.fluss.row.GenericMap;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.ArrayType;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.DecimalType;
import org.apache.fluss.types.MapType;
import org.apache.fluss.types.RowType;

/**
 * One Arrow column, which makes Fluss's internal values when they are asked for.
 *
 * <p>Its buffers are bulk copies on the heap, because a deserializer may keep a row for as long as
 * it likes, as it may with stock.
 */
final class ArrowColumn {
    /** Finer timestamps come as a pair of milliseconds and nanoseconds. */
    private static final int MILLISECOND_PRECISION = 3;

    @Nullable private final CArray.Bits validity;
    private final IntFunction<Object> values;

    ArrowColumn(DataType type, CArray array) {
        validity = array.validity();
        values = values(type, array);
    }

    static ArrowColumn[] fieldsOf(RowType type, CArray struct) {
        ArrowColumn[] fields = new ArrowColumn[type.getFieldCount()];
        Arrays.setAll(
                fields,
                position -> new ArrowColumn(type.getTypeAt(position), struct.child(position)));
        return fields;
    }

    boolean isNull(int index) {
        return validity != null && !validity.get(index);
    }

    @Nullable
    Object get(int index) {
        return isNull(index) ? null : values.apply(index);
    }

    private static IntFunction<Object> values(DataType type, CArray array) {
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return array.booleans()::get;
            case TINYINT:
                return array.fixedWidth(1)::get;
            case SMALLINT:
                return array.fixedWidth(2).asShortBuffer()::get;
            case INTEGER:
            case DATE:
            case TIME_WITHOUT_TIME_ZONE:
                return array.fixedWidth(4).asIntBuffer()::get;
            case BIGINT:
                return array.fixedWidth(8).asLongBuffer()::get;
            case FLOAT:
                return array.fixedWidth(4).asFloatBuffer()::get;
            case DOUBLE:
                return array.fixedWidth(8).asDoubleBuffer()::get;
            case CHAR:
            case STRING:
                return binaries(array, BinaryString::fromBytes);
            case BINARY:
            case BYTES:
                return binaries(array, bytes -> bytes);
            case DECIMAL:
                return decimals((DecimalType) type, array);
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return timestamps(type, array, TimestampNtz::fromMillis);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return timestamps(type, array, TimestampLtz::fromEpochMillis);
            case ARRAY:
                return arrays(((ArrayType) type).getElementType(), array);
            case MAP:
                return maps((MapType) type, array);
            case ROW:
                ArrowColumn[] fields = fieldsOf((RowType) type, array);
                return index -> new ArrowRow(fields, index).materialize();
            default:
                throw new IllegalArgumentException("The type gate let " + type + " through.");
        }
    }

    private static IntFunction<Object> binaries(CArray array, Function<byte[], Object> wrap) {
        int[] offsets = array.offsets();
        byte[] data = array.data(offsets);
        return index ->
                wrap.apply(
                        Arrays.copyOfRange(
                                data,
                                offsets[index] - offsets[0],
                                offsets[index + 1] - offsets[0]));
    }

    private static IntFunction<Object> decimals(DecimalType type, CArray array) {
        ByteBuffer unscaled = array.fixedWidth(16);
        int precision = type.getPrecision();
        int scale = type.getScale();
        if (Decimal.isCompact(precision)) {
            return index ->
                    Decimal.fromUnscaledLong(unscaled.getLong(16 * index), precision, scale);
        }
        return index ->
                Decimal.fromUnscaledBytes(
                        bigEndian(unscaled.getLong(16 * index + 8), unscaled.getLong(16 * index)),
                        precision,
                        scale);
    }

    static byte[] bigEndian(long high, long low) {
        return ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
    }

    private static IntFunction<Object> timestamps(
            DataType type, CArray array, TimestampFactory factory) {
        if (DataTypeChecks.getPrecision(type) <= MILLISECOND_PRECISION) {
            long[] millis = array.longs();
            return index -> factory.of(millis[index], 0);
        }
        long[] millis = array.child(0).longs();
        ByteBuffer nanos = array.child(1).fixedWidth(4);
        return index -> factory.of(millis[index], nanos.getInt(4 * index));
    }

    private static IntFunction<Object> arrays(DataType elementType, CArray array) {
        int[] offsets = array.offsets();
        ArrowColumn elements = new ArrowColumn(elementType, array.items(offsets));
        // GenericArray casts to the array class of its elements when it makes primitive arrays.
        Class<?> elementClass = InternalRow.getDataClass(elementType);
        return index -> {
            int first = offsets[index] - offsets[0];
            Object[] values =
                    (Object[])
                            java.lang.reflect.Array.newInstance(
                                    elementClass, offsets[index + 1] - offsets[index]);
            Arrays.setAll(values, position -> elements.get(first + position));
            return new GenericArray(values);
        };
    }

    private static IntFunction<Object> maps(MapType type, CArray array) {
        int[] offsets = array.offsets();
        CArray entries = array.items(offsets);
        ArrowColumn keys = new ArrowColumn(type.getKeyType(), entries.child(0));
        ArrowColumn values = new ArrowColumn(type.getValueType(), entries.child(1));
        return index -> {
            Map<Object, Object> map = new LinkedHashMap<>();
            for (int entry = offsets[index]; entry < offsets[index + 1]; entry++) {
                map.put(keys.get(entry - offsets[0]), values.get(entry - offsets[0]));
            }
            return new GenericMap(map);
        };
    }

    private interface TimestampFactory {
        Object of(long millis, int nanoOfMillisecond);
    }
}
