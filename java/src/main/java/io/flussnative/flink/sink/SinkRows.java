package io.flussnative.flink.sink;

import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Gives a sink's rows in Flink's binary layout. */
final class SinkRows {
    private final RowType type;
    private final RowDataSerializer serializer;
    private final int[] decimals;

    SinkRows(RowType type) {
        this.type = type;
        // Stock writes a null whatever the type says.
        serializer =
                new RowDataSerializer(
                        type.getChildren().stream()
                                .map(it -> it.copy(true))
                                .toArray(LogicalType[]::new));
        decimals =
                IntStream.range(0, type.getFieldCount())
                        .filter(it -> type.getTypeAt(it) instanceof DecimalType)
                        .toArray();
    }

    /**
     * Valid until the next call. Null for a row that stock must judge: a retraction, which it may
     * ignore, or one that does not fit the type, which it pads or refuses.
     */
    @Nullable
    BinaryRowData binary(RowData row) {
        RowKind kind = row.getRowKind();
        if (kind == RowKind.DELETE
                || kind == RowKind.UPDATE_BEFORE
                || row.getArity() != serializer.getArity()) {
            return null;
        }
        return row instanceof BinaryRowData || hasDeclaredDecimals(row)
                ? serializer.toBinaryRow(row)
                : null;
    }

    /** The binary layout drops a decimal's scale, so a wrong one would become a wrong number. */
    private boolean hasDeclaredDecimals(RowData row) {
        for (int column : decimals) {
            DecimalType declared = (DecimalType) type.getTypeAt(column);
            if (!row.isNullAt(column)) {
                DecimalData value =
                        row.getDecimal(column, declared.getPrecision(), declared.getScale());
                if (value.scale() != declared.getScale()
                        || value.precision() != declared.getPrecision()) {
                    return false;
                }
            }
        }
        return true;
    }
}
