package io.flussnative.flink.row;

import io.flussnative.flink.jni.CArray;
import java.util.function.IntFunction;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalArray;
import org.apache.fluss.row.InternalMap;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.RowType;

/** One row of a batch of Arrow columns, as a deserializer sees it. */
@Internal
public final class ArrowRow implements InternalRow {
    private final ArrowColumn[] columns;
    private final int index;

    ArrowRow(ArrowColumn[] columns, int index) {
        this.columns = columns;
        this.index = index;
    }

    /** The rows of {@code struct}, by index. They stay valid after the batch is released. */
    public static IntFunction<InternalRow> allOf(RowType type, CArray struct) {
        ArrowColumn[] columns = ArrowColumn.fieldsOf(type, struct);
        return index -> new ArrowRow(columns, index);
    }

    GenericRow materialize() {
        GenericRow row = new GenericRow(columns.length);
        for (int position = 0; position < columns.length; position++) {
            row.setField(position, columns[position].get(index));
        }
        return row;
    }

    @Override
    public int getFieldCount() {
        return columns.length;
    }

    @Override
    public boolean isNullAt(int position) {
        return columns[position].isNull(index);
    }

    @Override
    public boolean getBoolean(int position) {
        return (boolean) columns[position].get(index);
    }

    @Override
    public byte getByte(int position) {
        return (byte) columns[position].get(index);
    }

    @Override
    public short getShort(int position) {
        return (short) columns[position].get(index);
    }

    @Override
    public int getInt(int position) {
        return (int) columns[position].get(index);
    }

    @Override
    public long getLong(int position) {
        return (long) columns[position].get(index);
    }

    @Override
    public float getFloat(int position) {
        return (float) columns[position].get(index);
    }

    @Override
    public double getDouble(int position) {
        return (double) columns[position].get(index);
    }

    @Override
    public BinaryString getChar(int position, int length) {
        return (BinaryString) columns[position].get(index);
    }

    @Override
    public BinaryString getString(int position) {
        return (BinaryString) columns[position].get(index);
    }

    @Override
    public Decimal getDecimal(int position, int precision, int scale) {
        return (Decimal) columns[position].get(index);
    }

    @Override
    public TimestampNtz getTimestampNtz(int position, int precision) {
        return (TimestampNtz) columns[position].get(index);
    }

    @Override
    public TimestampLtz getTimestampLtz(int position, int precision) {
        return (TimestampLtz) columns[position].get(index);
    }

    @Override
    public byte[] getBinary(int position, int length) {
        return (byte[]) columns[position].get(index);
    }

    @Override
    public byte[] getBytes(int position) {
        return (byte[]) columns[position].get(index);
    }

    @Override
    public InternalArray getArray(int position) {
        return (InternalArray) columns[position].get(index);
    }

    @Override
    public InternalMap getMap(int position) {
        return (InternalMap) columns[position].get(index);
    }

    @Override
    public InternalRow getRow(int position, int fieldCount) {
        return (InternalRow) columns[position].get(index);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ArrowRow && materialize().equals(((ArrowRow) other).materialize());
    }

    @Override
    public int hashCode() {
        return materialize().hashCode();
    }

    @Override
    public String toString() {
        return materialize().toString();
    }
}
