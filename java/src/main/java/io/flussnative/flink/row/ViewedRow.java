package io.flussnative.flink.row;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;

/**
 * One row of some {@link ViewedColumn}s. Flink's own columnar row would cast the column at each
 * access, and wrap each string in a memory segment of its own.
 */
final class ViewedRow implements FlinkVersionRow {
    private final ViewedColumn[] columns;
    private final int row;
    private RowKind kind;

    ViewedRow(ViewedColumn[] columns, int row, RowKind kind) {
        this.columns = columns;
        this.row = row;
        this.kind = kind;
    }

    @Override
    public int getArity() {
        return columns.length;
    }

    @Override
    public RowKind getRowKind() {
        return kind;
    }

    @Override
    public void setRowKind(RowKind kind) {
        this.kind = kind;
    }

    @Override
    public boolean isNullAt(int position) {
        return columns[position].isNullAt(row);
    }

    @Override
    public boolean getBoolean(int position) {
        return columns[position].getBoolean(row);
    }

    @Override
    public byte getByte(int position) {
        return columns[position].getByte(row);
    }

    @Override
    public short getShort(int position) {
        return columns[position].getShort(row);
    }

    @Override
    public int getInt(int position) {
        return columns[position].getInt(row);
    }

    @Override
    public long getLong(int position) {
        return columns[position].getLong(row);
    }

    @Override
    public float getFloat(int position) {
        return columns[position].getFloat(row);
    }

    @Override
    public double getDouble(int position) {
        return columns[position].getDouble(row);
    }

    @Override
    public StringData getString(int position) {
        return columns[position].getString(row);
    }

    @Override
    public byte[] getBinary(int position) {
        return columns[position].getBinary(row);
    }

    @Override
    public DecimalData getDecimal(int position, int precision, int scale) {
        return columns[position].getDecimal(row, precision, scale);
    }

    @Override
    public TimestampData getTimestamp(int position, int precision) {
        return columns[position].getTimestamp(row);
    }

    @Override
    public <T> RawValueData<T> getRawValue(int position) {
        throw notScalar();
    }

    @Override
    public ArrayData getArray(int position) {
        throw notScalar();
    }

    @Override
    public MapData getMap(int position) {
        throw notScalar();
    }

    @Override
    public RowData getRow(int position, int fields) {
        throw notScalar();
    }

    private static UnsupportedOperationException notScalar() {
        return new UnsupportedOperationException("A viewed row has only scalar columns.");
    }
}
