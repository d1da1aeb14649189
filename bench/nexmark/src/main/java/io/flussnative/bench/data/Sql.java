package io.flussnative.bench.data;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Pieces of Flink SQL. */
public final class Sql {
    private Sql() {}

    /** Options as in a WITH clause or a hint, with the brackets. */
    public static String options(Map<String, String> options) {
        return new TreeMap<>(options)
                .entrySet().stream()
                        .map(option -> quote(option.getKey()) + " = " + quote(option.getValue()))
                        .collect(Collectors.joining(", ", "(", ")"));
    }

    /** What follows a table's name in a query. It is empty if the options are. */
    public static String hint(Map<String, String> options) {
        return options.isEmpty() ? "" : " /*+ OPTIONS" + options(options) + " */";
    }

    public static String temporaryTable(String name, String schema, String connector) {
        return String.format(
                "CREATE TEMPORARY TABLE %s (%s) WITH ('connector' = '%s')",
                name, schema, connector);
    }

    private static String quote(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
