package io.flussnative.flink.row;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

/** A batch of rows in a form that Flink takes as it is. */
@Internal
public interface FlinkRows {
    RowData get(int index);

    /** Called once no row is in Flink's hands any more. */
    default void release() {}
}
