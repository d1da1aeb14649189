package io.flussnative.flink.testing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

/** Seeded schemas and rows, with nulls at every level and each type's extremes. */
public final class RandomData {
    /** Every scalar type, on both sides of each change in its Arrow or Flink layout. */
    public static final List<String> SCALARS =
            List.of(
                    ("BOOLEAN;TINYINT;SMALLINT;INT;BIGINT;FLOAT;DOUBLE;CHAR(3);CHAR(12);STRING;"
                                    + "BINARY(3);BINARY(12);BYTES;DECIMAL(5,2);DECIMAL(18,0);"
                                    + "DECIMAL(19,4);DECIMAL(38,10);DATE;TIME(0);"
                                    + "TIMESTAMP(0);TIMESTAMP(3);TIMESTAMP(6);TIMESTAMP(9);"
                                    + "TIMESTAMP_LTZ(0);TIMESTAMP_LTZ(3);TIMESTAMP_LTZ(6);"
                                    + "TIMESTAMP_LTZ(9)")
                            .split(";"));

    /** Columns with each of those at every depth. */
    public static final String ALL_TYPES =
            columnsOf(SCALARS)
                    + ", arrays ROW<"
                    + eachScalarIn("ARRAY<%s>")
                    + ">, maps ROW<"
                    + eachScalarIn("MAP<INT NOT NULL, %s>")
                    + ">, structs ARRAY<ROW<"
                    + columnsOf(SCALARS)
                    + ">>, deep MAP<STRING NOT NULL, ARRAY<ROW<a ARRAY<ARRAY<STRING>>,"
                    + " m MAP<BIGINT NOT NULL, ROW<b BOOLEAN, t TIMESTAMP(6)>>>>>";

    /** Only DataStream programs can read these: Flink 1.20's planner drops their precision. */
    public static final List<String> FINE_TIMES = List.of("TIME(3)", "TIME(6)", "TIME(9)");

    private static final List<String> MAP_KEYS =
            List.of("INT", "BIGINT", "STRING", "DATE", "DECIMAL(20,2)", "TIMESTAMP(6)");
    private static final int[] LETTERS = "ab Z9'\u00e9\u4e2d\ud83d\ude00".codePoints().toArray();
    private static final int[] SIZES = {0, 1, 1, 2, 3, 3, 5, 9};
    private static final int LONGER_THAN_A_NULL_WORD = 35;

    private final Random random;

    public RandomData(long seed) {
        random = new Random(seed);
    }

    /** One column, named c0, c1 and so on, for each type. */
    public static String columnsOf(List<String> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i))
                .collect(joining(", "));
    }

    public String columns(int count, int depth) {
        return columnsOf(Stream.generate(() -> type(depth)).limit(count).collect(toList()));
    }

    /** Rows that stock can write and read: see {@link #timestamp}. */
    public List<Row> rows(RowType type, int count) {
        return Stream.generate(() -> row(type)).limit(count).collect(toList());
    }

    private String type(int depth) {
        switch (depth == 0 ? -1 : random.nextInt(6)) {
            case 0:
                return "ARRAY<" + type(depth - 1) + ">";
            case 1:
                return "MAP<" + oneOf(MAP_KEYS) + " NOT NULL, " + type(depth - 1) + ">";
            case 2:
                return "ROW<" + columns(1 + random.nextInt(4), depth - 1) + ">";
            default:
                return oneOf(SCALARS) + (random.nextInt(8) == 0 ? " NOT NULL" : "");
        }
    }

    private Row row(LogicalType type) {
        return Row.of(type.getChildren().stream().map(this::valueOrNull).toArray());
    }

    private Object valueOrNull(LogicalType type) {
        return type.isNullable() && random.nextInt(5) == 0 ? null : value(type);
    }

    private Object value(LogicalType type) {
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return random.nextBoolean();
            case TINYINT:
                return (byte) between(Byte.MIN_VALUE, Byte.MAX_VALUE);
            case SMALLINT:
                return (short) between(Short.MIN_VALUE, Short.MAX_VALUE);
            case INTEGER:
                return (int) between(Integer.MIN_VALUE, Integer.MAX_VALUE);
            case BIGINT:
                return oneOf(List.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L, random.nextLong()));
            case FLOAT:
                return (float) floating();
            case DOUBLE:
                return floating();
            case CHAR:
                return text(random.ints(LogicalTypeChecks.getLength(type), 'a', 'z'));
            case VARCHAR:
                return text(random.ints(length(), 0, LETTERS.length).map(i -> LETTERS[i]));
            case BINARY:
                return bytes(LogicalTypeChecks.getLength(type));
            case VARBINARY:
                return bytes(length());
            case DECIMAL:
                return decimal((DecimalType) type);
            case DATE:
                return timestamp(0).toLocalDate();
            case TIME_WITHOUT_TIME_ZONE:
                // Flink holds a time in milliseconds, whatever its precision.
                return timestamp(Math.min(3, LogicalTypeChecks.getPrecision(type))).toLocalTime();
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return timestamp(LogicalTypeChecks.getPrecision(type));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return timestamp(LogicalTypeChecks.getPrecision(type)).toInstant(ZoneOffset.UTC);
            case ARRAY:
                return array(type.getChildren().get(0));
            case MAP:
                return map(type.getChildren().get(0), type.getChildren().get(1));
            case ROW:
                return row(type);
            default:
                throw new IllegalArgumentException("Fluss has no type " + type);
        }
    }

    /**
     * From year 0001 to 9999, less what stock cannot do: its Arrow writer keeps precisions above 6
     * in 64-bit nanoseconds, and its reader throws on fractions of a millisecond before 1970.
     */
    private LocalDateTime timestamp(int precision) {
        long second =
                precision > 6
                        ? between(startOf(1678), startOf(2262) - 1)
                        : between(startOf(1), startOf(10_000) - 1);
        int digits = second < 0 ? Math.min(3, precision) : precision;
        long nanos = between(0, 999_999_999);
        return LocalDateTime.ofEpochSecond(second, truncate(nanos, digits), ZoneOffset.UTC);
    }

    /** Keeps the first digits of a fraction of a second. */
    public static int truncate(long nanos, int digits) {
        return (int) (nanos - nanos % (long) Math.pow(10, 9 - digits));
    }

    private static long startOf(int year) {
        return LocalDate.of(year, 1, 1).atStartOfDay().toEpochSecond(ZoneOffset.UTC);
    }

    private BigDecimal decimal(DecimalType type) {
        BigInteger limit = BigInteger.TEN.pow(type.getPrecision());
        BigInteger digits =
                random.nextInt(8) == 0
                        ? limit.subtract(BigInteger.ONE)
                        : new BigInteger(random.nextInt(limit.bitLength()), random);
        return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.getScale());
    }

    private double floating() {
        return random.nextInt(4) == 0
                ? oneOf(List.of(Double.NaN, -0.0, Double.NEGATIVE_INFINITY, Double.MIN_VALUE))
                : random.nextGaussian() * 1e6;
    }

    private Object array(LogicalType element) {
        boolean scalar = element.getChildren().isEmpty();
        int size = scalar && random.nextInt(20) == 0 ? LONGER_THAN_A_NULL_WORD : size();
        Object array = Array.newInstance(externalClass(element), size);
        for (int i = 0; i < size; i++) {
            Array.set(array, i, valueOrNull(element));
        }
        return array;
    }

    private static Class<?> externalClass(LogicalType type) {
        return TypeConversions.fromLogicalToDataType(type).getConversionClass();
    }

    private Map<Object, Object> map(LogicalType key, LogicalType value) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int left = size(); left > 0; left--) {
            map.put(value(key), valueOrNull(value));
        }
        return map;
    }

    private int size() {
        return SIZES[random.nextInt(SIZES.length)];
    }

    /** Mostly near seven bytes, the most that a binary row keeps in a field's own slot. */
    private int length() {
        return random.nextInt(random.nextInt(10) == 0 ? 100 : 10);
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static String text(IntStream codePoints) {
        return codePoints.mapToObj(Character::toString).collect(joining());
    }

    private long between(long min, long max) {
        return random.nextInt(5) == 0
                ? oneOf(List.of(min, max, 0L))
                : min + Math.floorMod(random.nextLong(), max - min + 1);
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String eachScalarIn(String container) {
        return columnsOf(
                SCALARS.stream().map(type -> String.format(container, type)).collect(toList()));
    }
}
