package io.flussnative.flink.testing;

import static java.util.stream.Collectors.toList;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.fluss.flink.utils.FlinkConversions;
import org.apache.fluss.types.DataType;

/** Tests hold rows as Flink's {@link Row}, which compares by value at any depth. */
public final class Rows {
    private static final int SHOWN = 5;

    private Rows() {}

    /** The rows (id, "v" + id), followed by the same constants. */
    public static List<Row> numbered(long from, long to, Object... constants) {
        return numbered(LongStream.range(from, to), constants);
    }

    public static List<Row> numbered(LongStream ids, Object... constants) {
        return ids.mapToObj(id -> Row.join(Row.of(id, "v" + id), Row.of(constants)))
                .collect(toList());
    }

    /** The rows (id, a string of 1,000 bytes). */
    public static List<Row> wide(long from, long to) {
        String value = "x".repeat(1000);
        return LongStream.range(from, to).mapToObj(id -> Row.of(id, value)).collect(toList());
    }

    public static List<Row> concat(List<Row> first, List<Row> second) {
        return Stream.concat(first.stream(), second.stream()).collect(toList());
    }

    public static List<Row> project(List<Row> rows, int... columns) {
        return rows.stream().map(row -> Row.project(row, columns)).collect(toList());
    }

    public static Row withKind(RowKind kind, Row row) {
        Row copy = Row.copy(row);
        copy.setKind(kind);
        return copy;
    }

    /** The same rows, each as often, in any order. */
    public static void assertSameRows(String what, List<Row> actual, List<Row> expected) {
        List<Row> missing = minus(expected, actual);
        if (!missing.isEmpty() || actual.size() != expected.size()) {
            List<Row> extra = minus(actual, expected);
            throw new AssertionError(
                    String.format(
                            "%s: of %d rows, %d are missing and %d are extra%nmissing: %s%nextra:   %s",
                            what,
                            expected.size(),
                            missing.size(),
                            extra.size(),
                            missing.subList(0, Math.min(SHOWN, missing.size())),
                            extra.subList(0, Math.min(SHOWN, extra.size()))));
        }
    }

    public static void assertSameOrder(String what, List<Row> actual, List<Row> expected) {
        if (actual.size() != expected.size()) {
            assertSameRows(what, actual, expected);
        }
        for (int i = 0; i < actual.size(); i++) {
            if (!comparable(actual.get(i)).equals(comparable(expected.get(i)))) {
                throw new AssertionError(
                        String.format(
                                "%s: row %d is %s, not %s",
                                what, i, actual.get(i), expected.get(i)));
            }
        }
    }

    /** The rows that remain when each of the others has been taken away once. */
    public static List<Row> minus(List<Row> rows, List<Row> others) {
        Map<Object, Integer> counts = new HashMap<>();
        others.forEach(row -> counts.merge(comparable(row), 1, Integer::sum));
        List<Row> rest = new ArrayList<>();
        for (Row row : rows) {
            if (counts.merge(comparable(row), -1, Integer::sum) < 0) {
                rest.add(row);
            }
        }
        return rest;
    }

    /** A {@link Row} itself is compared by the order of its maps' entries. */
    private static Object comparable(Object value) {
        if (value instanceof Row) {
            Row row = (Row) value;
            return List.of(row.getKind(), comparable(row.getArity(), row::getField));
        } else if (value instanceof Map) {
            Map<Object, Object> map = new HashMap<>();
            ((Map<?, ?>) value).forEach((key, it) -> map.put(comparable(key), comparable(it)));
            return map;
        } else if (value instanceof byte[]) {
            return ByteBuffer.wrap((byte[]) value);
        } else if (value instanceof Object[]) {
            Object[] items = (Object[]) value;
            return comparable(items.length, i -> items[i]);
        } else if (value != null && value.getClass().isArray()) {
            return comparable(Array.getLength(value), i -> Array.get(value, i));
        }
        return value;
    }

    private static List<Object> comparable(int count, IntFunction<Object> item) {
        Object[] items = new Object[count];
        Arrays.setAll(items, i -> comparable(item.apply(i)));
        return Arrays.asList(items);
    }

    /** Parses "name TYPE, name TYPE". */
    public static RowType type(String columns) {
        return (RowType)
                LogicalTypeParser.parse("ROW<" + columns + ">", Rows.class.getClassLoader());
    }

    public static Function<Row, RowData> toInternal(RowType type) {
        DataStructureConverter<Object, Object> converter = converter(type);
        return row -> (RowData) converter.toInternal(row);
    }

    static Function<RowData, Row> toExternal(RowType type) {
        DataStructureConverter<Object, Object> converter = converter(type);
        return row -> (Row) converter.toExternal(row);
    }

    static DataType flussType(LogicalType type) {
        return FlinkConversions.toFlussRowType(RowType.of(type)).getTypeAt(0);
    }

    private static DataStructureConverter<Object, Object> converter(RowType type) {
        DataStructureConverter<Object, Object> converter =
                DataStructureConverters.getConverter(TypeConversions.fromLogicalToDataType(type));
        converter.open(Rows.class.getClassLoader());
        return converter;
    }
}
