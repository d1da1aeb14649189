package io.flussnative.flink.row;

import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A folded scan's row can hold one row for each branch of the query that uses the scan. The
 * generated operator at the start of a branch calls this class.
 */
@Internal
public final class Branches {
    private Branches() {}

    /** The branch's row, or null if its filter has dropped it. */
    @Nullable
    public static RowData take(RowData row, int position, int arity) {
        if (row.isNullAt(position)) {
            return null;
        }
        RowData branch =
                row instanceof BinaryRowData
                        ? BinaryFields.nested((BinaryRowData) row, position, arity)
                        : row.getRow(position, arity);
        branch.setRowKind(row.getRowKind());
        return branch;
    }
}
