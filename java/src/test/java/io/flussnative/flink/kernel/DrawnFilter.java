package io.flussnative.flink.kernel;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/** A condition in SQL that Flink and the kernel both parse, and the same condition in Java. */
final class DrawnFilter {
    private static final List<String> OPERATORS = List.of("=", "<>", "<", "<=", ">", ">=");
    private static final List<IntPredicate> ORDERS =
            List.of(
                    it -> it == 0,
                    it -> it != 0,
                    it -> it < 0,
                    it -> it <= 0,
                    it -> it > 0,
                    it -> it >= 0);
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS");
    private static final Pattern LONG_DECIMAL =
            Pattern.compile("(?<= )-?(?=[\\d.]{20})\\d+\\.(\\d+)(?= |$)");

    final String sql;
    final Predicate<Row> keeps;

    private DrawnFilter(String sql, Predicate<Row> keeps) {
        this.sql = sql;
        this.keeps = keeps;
    }

    /** Its constants are values of one row, so that they lie on the bounds of statistics too. */
    static DrawnFilter draw(Random random, RowType type, List<Row> rows) {
        Row sample = rows.get(random.nextInt(rows.size()));
        DrawnFilter a = test(random, type, sample);
        DrawnFilter b = test(random, type, sample);
        switch (random.nextInt(3)) {
            case 0:
                return new DrawnFilter(a.sql + " AND " + b.sql, a.keeps.and(b.keeps));
            case 1:
                return new DrawnFilter(a.sql + " OR " + b.sql, a.keeps.or(b.keeps));
            default:
                return a;
        }
    }

    /** Flink's parser takes no number with more digits than a BIGINT has. */
    String forFlink() {
        return LONG_DECIMAL
                .matcher(sql)
                .replaceAll(it -> "CAST('$0' AS DECIMAL(38, " + it.group(1).length() + "))");
    }

    private static DrawnFilter test(Random random, RowType type, Row sample) {
        int at = random.nextInt(type.getFieldCount());
        while (!type.getTypeAt(at).getChildren().isEmpty()) {
            at = random.nextInt(type.getFieldCount());
        }
        return test(random, type, sample, at);
    }

    private static DrawnFilter test(Random random, RowType type, Row sample, int at) {
        String column = "`" + type.getFieldNames().get(at) + "` ";
        Object constant = sample.getField(at);
        String literal = type.getTypeAt(at).is(LogicalTypeRoot.FLOAT) ? null : literalOf(constant);
        if (literal == null) {
            return constant == null
                    ? new DrawnFilter(column + "IS NULL", row -> row.getField(at) == null)
                    : new DrawnFilter(column + "IS NOT NULL", row -> row.getField(at) != null);
        }
        int operator = random.nextInt(constant instanceof Boolean ? 2 : OPERATORS.size());
        return new DrawnFilter(
                column + OPERATORS.get(operator) + " " + literal,
                row -> {
                    Object value = row.getField(at);
                    return value instanceof Double && ((Double) value).isNaN()
                            ? OPERATORS.get(operator).equals("<>")
                            : value != null && ORDERS.get(operator).test(compare(value, constant));
                });
    }

    private static String literalOf(Object value) {
        if (value instanceof String) {
            // Calcite spells other letters in a way that Flink's planner cannot always read back.
            return ((String) value).matches("\\w*") ? "'" + value + "'" : null;
        } else if (value instanceof Double) {
            double number = (Double) value;
            return Double.isFinite(number) && number != Double.MIN_VALUE
                    ? String.format("%.17E", number)
                    : null;
        } else if (value instanceof BigDecimal) {
            return ((BigDecimal) value).toPlainString();
        } else if (value instanceof LocalDate) {
            return "DATE '" + value + "'";
        } else if (value instanceof LocalDateTime) {
            return "TIMESTAMP '" + TIMESTAMP.format((LocalDateTime) value) + "'";
        }
        return value instanceof Number || value instanceof Boolean ? value.toString() : null;
    }

    @SuppressWarnings("unchecked") // Both are values of one column.
    static int compare(Object value, Object constant) {
        if (value instanceof String) {
            return Arrays.compareUnsigned(
                    ((String) value).getBytes(StandardCharsets.UTF_8),
                    ((String) constant).getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof Double) {
            // Adding zero turns -0.0 into 0.0.
            return Double.compare((Double) value + 0.0, (Double) constant + 0.0);
        }
        return ((Comparable<Object>) value).compareTo(constant);
    }
}
