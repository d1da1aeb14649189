package io.flussnative.flink.pushdown;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Random;
import org.apache.flink.types.Row;

/** Seeded WHERE clauses over {@link #COLUMNS}, whose constants are values that the rows have. */
final class RandomFilters {
    static final String COLUMNS =
            "id INT, tiny TINYINT, n INT, big BIGINT, f FLOAT, d DOUBLE, money DECIMAL(5, 2), s STRING, c CHAR(3),"
                    + " flag BOOLEAN, `day` DATE, ts TIMESTAMP(6), zoned TIMESTAMP_LTZ(3), r ROW<n INT, s STRING>";

    private static final List<String> OPERANDS =
            List.of(
                    "id", "tiny", "n", "big", "f", "d", "money", "s", "c", "flag", "`day`", "ts",
                    "zoned", "r.n", "r.s");
    private static final List<String> COMPARISONS = List.of("=", "<>", "<", "<=", ">", ">=");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS").withZone(ZoneOffset.UTC);

    private final Random random;
    private final List<Row> rows;

    RandomFilters(long seed, List<Row> rows) {
        this.random = new Random(seed);
        this.rows = rows;
    }

    String next(int depth) {
        switch (depth == 0 ? -1 : random.nextInt(4)) {
            case 0:
                return "(" + next(depth - 1) + " AND " + next(depth - 1) + ")";
            case 1:
                return "(" + next(depth - 1) + " OR " + next(depth - 1) + ")";
            case 2:
                return "NOT (" + next(depth - 1) + ")";
            default:
                return test();
        }
    }

    private String test() {
        int column = random.nextInt(OPERANDS.size());
        String operand = OPERANDS.get(column);
        String not = random.nextBoolean() ? " NOT" : "";
        switch (random.nextInt(9)) {
            case 0:
                return operand + " IS" + not + " NULL";
            case 1:
                return oneOf(List.of("tiny", "n", "big", "r.n"))
                                .replaceAll(".+", "MOD($0, " + oneOf(List.of(2, -3, 7)) + ")")
                        + " "
                        + oneOf(COMPARISONS)
                        + " "
                        + (random.nextInt(3) - 1);
            case 2:
                return oneOf(List.of("s", "c", "r.s"))
                        + not
                        + " LIKE '"
                        + oneOf(List.of("a%", "%b", "%\u00e9%", "_%", "a%b", "%"))
                        + "'";
            case 3:
                return oneOf(
                        List.of(
                                "flag",
                                "n > 0.5",
                                "big < 1E3",
                                "CHAR_LENGTH(s) > 2",
                                "n < tiny",
                                "d >= 0E0",
                                "money > 0.125",
                                "c > 'm'"));
            case 4:
                if (!operand.matches("flag|zoned|f|d")) {
                    return operand
                            + not
                            + " IN ("
                            + constant(column)
                            + ", "
                            + constant(column)
                            + ", "
                            + constant(column)
                            + ")";
                }
                return constant(column) + " <> " + operand;
            default:
                return operand + " " + oneOf(COMPARISONS) + " " + constant(column);
        }
    }

    private String constant(int column) {
        int nested = OPERANDS.indexOf("r.n");
        Object value = oneOf(rows).getField(Math.min(column, nested));
        if (value instanceof Row) {
            value = ((Row) value).getField(column - nested);
        }
        if (value == null
                || (value instanceof Number && !Double.isFinite(((Number) value).doubleValue()))) {
            return constant(column);
        } else if (value instanceof String) {
            return "'" + ((String) value).replace("'", "''") + "'";
        } else if (value instanceof Float || value instanceof Double) {
            return "CAST('" + value + "' AS " + (value instanceof Float ? "FLOAT" : "DOUBLE") + ")";
        } else if (value instanceof LocalDate) {
            return "DATE '" + value + "'";
        } else if (value instanceof TemporalAccessor) {
            return "TIMESTAMP '" + TIME.format((TemporalAccessor) value) + "'";
        }
        return value.toString();
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
