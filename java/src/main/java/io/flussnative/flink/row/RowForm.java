package io.flussnative.flink.row;

import org.apache.flink.annotation.Internal;

import org.apache.fluss.types.DataTypeFamily;
import org.apache.fluss.types.RowType;

/** The forms in which native rows reach Flink. */
@Internal
public enum RowForm {
    /** Fluss's rows, for the source's deserializer. */
    DESERIALIZED,
    /** Flink's binary rows, which it copies and shuffles fastest. */
    BINARY,
    /** Views of the Arrow columns, which cost nothing where Flink copies no row. */
    VIEW;

    /** For a source whose output is the table's rows as they are. */
    public static RowForm fastest(RowType type, boolean reusesObjects) {
        boolean isFlat = type.getChildren().stream().noneMatch(it -> it.is(DataTypeFamily.CONSTRUCTED));
        return isFlat && reusesObjects ? VIEW : BINARY;
    }
}
