package io.flussnative.flink.row;

import java.util.Arrays;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;

/** Makes rows of the form {@link RowForm#BINARY_FIELDS}. A nested row has a binary row's layout. */
@Internal
public final class BinaryFields {
    private final RowData.FieldGetter[] getters;

    /** The number of fields of each column that is a row, and zero for the others. */
    private final int[] arities;

    public BinaryFields(RowType type) {
        getters = new RowData.FieldGetter[type.getFieldCount()];
        Arrays.setAll(getters, i -> RowData.createFieldGetter(type.getTypeAt(i), i));
        arities =
                type.getChildren().stream()
                        .mapToInt(it -> it instanceof RowType ? it.getChildren().size() : 0)
                        .toArray();
    }

    public RowData of(BinaryRowData row) {
        GenericRowData generic = new GenericRowData(row.getRowKind(), getters.length);
        for (int i = 0; i < getters.length; i++) {
            if (!row.isNullAt(i)) {
                generic.setField(
                        i,
                        arities[i] == 0
                                ? getters[i].getFieldOrNull(row)
                                : nested(row, i, arities[i]));
            }
        }
        return generic;
    }

    static BinaryRowData nested(BinaryRowData row, int column, int arity) {
        long offsetAndSize = row.getLong(column);
        BinaryRowData nested = new BinaryRowData(arity);
        nested.pointTo(
                row.getSegments(),
                row.getOffset() + (int) (offsetAndSize >> Integer.SIZE),
                (int) offsetAndSize);
        return nested;
    }
}
