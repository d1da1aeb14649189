package io.flussnative.flink.filter;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** A constant in a {@link Condition}. It is never null. */
@Internal
public final class Literal {
    final String json;

    private Literal(String kind, Object content) {
        json = "{\"" + kind + "\":" + content + "}";
    }

    public static Literal of(boolean value) {
        return new Literal("boolean", value);
    }

    /** Also the days of a date, and the milliseconds of a time. */
    public static Literal of(long value) {
        return new Literal("integer", value);
    }

    /** Compared as Java's operators do. */
    static Literal floating(double value) {
        return new Literal("float", Double.doubleToLongBits(value));
    }

    /** Compared as {@link Double#compare} does. */
    public static Literal ordered(double value) {
        return new Literal("ordered_float", Double.doubleToLongBits(value));
    }

    public static Literal of(BigDecimal value) {
        BigDecimal plain = value.setScale(Math.max(0, value.scale()));
        return new Literal(
                "decimal",
                "{\"unscaled\":" + plain.unscaledValue() + ",\"scale\":" + plain.scale() + "}");
    }

    /** Also text, in UTF-8. */
    public static Literal of(byte[] value) {
        return new Literal("bytes", bytes(value));
    }

    public static Literal timestamp(long millis, int nanos) {
        return new Literal("timestamp", "{\"millis\":" + millis + ",\"nanos\":" + nanos + "}");
    }

    static String bytes(byte[] value) {
        return IntStream.range(0, value.length)
                .mapToObj(i -> String.valueOf(Byte.toUnsignedInt(value[i])))
                .collect(joining(",", "[", "]"));
    }
}
