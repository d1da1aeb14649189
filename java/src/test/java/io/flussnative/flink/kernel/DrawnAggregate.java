package io.flussnative.flink.kernel;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;

/**
 * An aggregate in SQL, and the same in Java. It has only functions whose result does not depend on
 * the order of the rows.
 */
final class DrawnAggregate {
    private final List<String> select = new ArrayList<>();
    private final List<Function<List<Row>, Object>> results = new ArrayList<>();
    private final List<String> groupBy = new ArrayList<>();
    private Function<Row, Object> key = row -> null;

    /** The first two columns are a BIGINT named id, and a STRING named p. */
    DrawnAggregate(Random random, RowType type) {
        int choice = random.nextInt(3);
        if (choice > 0) {
            int groups = 1 + random.nextInt(2000);
            groupBy.add(choice == 1 ? "p" : "MOD(id, " + groups + ")");
            key = row -> choice == 1 ? row.getField(1) : (Object) (int) (id(row) % groups);
            add(groupBy.get(0), rows -> key.apply(rows.get(0)));
        }
        add("COUNT(*)", rows -> (long) rows.size());
        add(
                "AVG(id)",
                rows ->
                        rows.isEmpty()
                                ? null
                                : rows.stream().mapToLong(DrawnAggregate::id).sum() / rows.size());
        for (int at = 1; at < type.getFieldCount(); at++) {
            if (random.nextBoolean()) {
                addFunctions("(`" + type.getFieldNames().get(at) + "`)", at, type.getTypeAt(at));
            }
        }
    }

    private static long id(Row row) {
        return row.getFieldAs(0);
    }

    private void addFunctions(String argument, int at, LogicalType type) {
        Function<List<Row>, Stream<Object>> values =
                rows -> rows.stream().map(it -> it.getField(at)).filter(Objects::nonNull);
        add("COUNT" + argument, rows -> values.apply(rows).count());
        if (!type.is(LogicalTypeFamily.PREDEFINED)
                || type.isAnyOf(
                        LogicalTypeFamily.APPROXIMATE_NUMERIC, LogicalTypeFamily.BINARY_STRING)) {
            return;
        }
        add("MIN" + argument, rows -> values.apply(rows).min(DrawnFilter::compare).orElse(null));
        add("MAX" + argument, rows -> values.apply(rows).max(DrawnFilter::compare).orElse(null));
        if (type.is(LogicalTypeFamily.INTEGER_NUMERIC)
                || (type.is(LogicalTypeRoot.DECIMAL)
                        && LogicalTypeChecks.getPrecision(type) < 30)) {
            add(
                    "SUM" + argument,
                    rows -> values.apply(rows).reduce(DrawnAggregate::sum).orElse(null));
        }
    }

    private static Object sum(Object a, Object b) {
        if (a instanceof BigDecimal) {
            return ((BigDecimal) a).add((BigDecimal) b);
        }
        long sum = ((Number) a).longValue() + ((Number) b).longValue();
        return Stream.<Object>of((byte) sum, (short) sum, (int) sum, sum)
                .filter(a.getClass()::isInstance)
                .findAny()
                .orElseThrow();
    }

    private void add(String sql, Function<List<Row>, Object> result) {
        select.add(sql);
        results.add(result);
    }

    /** {@code source} is what stands after FROM. */
    String sql(String source) {
        return String.format(
                "SELECT %s FROM %s GROUP BY (%s)",
                String.join(", ", select), source, String.join(", ", groupBy));
    }

    List<Row> of(List<Row> rows) {
        Map<List<Object>, List<Row>> groups =
                groupBy.isEmpty()
                        ? Map.of(List.of(), rows)
                        : rows.stream().collect(groupingBy(it -> Arrays.asList(key.apply(it))));
        return groups.values().stream()
                .map(group -> Row.of(results.stream().map(it -> it.apply(group)).toArray()))
                .collect(toList());
    }
}
