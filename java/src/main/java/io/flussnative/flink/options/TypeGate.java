package io.flussnative.flink.options;

import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.RowType;

/** Lets a scan be native only if the native reader knows the type of each column that it reads. */
@Internal
public final class TypeGate {
    /** Keeps the recursion over nested types well inside a task thread's stack. */
    private static final int MAX_NESTING = 100;

    /** By name, so that a connector with further types still compiles, and falls back on them. */
    private static final Set<String> KNOWN_ROOTS =
            Set.of(
                    "BOOLEAN",
                    "TINYINT",
                    "SMALLINT",
                    "INTEGER",
                    "BIGINT",
                    "FLOAT",
                    "DOUBLE",
                    "CHAR",
                    "STRING",
                    "BINARY",
                    "BYTES",
                    "DECIMAL",
                    "DATE",
                    "TIME_WITHOUT_TIME_ZONE",
                    "TIMESTAMP_WITHOUT_TIME_ZONE",
                    "TIMESTAMP_WITH_LOCAL_TIME_ZONE",
                    "ARRAY",
                    "MAP",
                    "ROW");

    private TypeGate() {}

    public static void check(RowType columnsRead) throws Fallback {
        check(columnsRead, MAX_NESTING);
    }

    static void check(RowType columns, int maxNesting) throws Fallback {
        for (DataField column : columns.getFields()) {
            check(column.getName(), column.getType(), 0, maxNesting);
        }
    }

    private static void check(String column, DataType type, int nesting, int maxNesting)
            throws Fallback {
        if (!KNOWN_ROOTS.contains(type.getTypeRoot().name())) {
            throw new Fallback("column `" + column + "` holds the unsupported type " + type);
        }
        if (nesting > maxNesting) {
            throw new Fallback(
                    "the type of column `"
                            + column
                            + "` is nested deeper than "
                            + maxNesting
                            + " levels");
        }
        for (DataType child : type.getChildren()) {
            check(column, child, nesting + 1, maxNesting);
        }
    }
}
