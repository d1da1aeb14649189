package io.flussnative.flink.lake;

import io.flussnative.flink.filter.Literal;
import io.flussnative.flink.options.Fallback;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The constants of a lake's filter that are plain Java objects. Lakes compare them as such. */
final class JavaLiterals {
    private JavaLiterals() {}

    static Literal of(Object value) throws Fallback {
        if (value instanceof Boolean) {
            return Literal.of((boolean) value);
        } else if (value instanceof Float || value instanceof Double) {
            return Literal.ordered(((Number) value).doubleValue());
        } else if (value instanceof BigDecimal) {
            return Literal.of((BigDecimal) value);
        } else if (value instanceof Number) {
            return Literal.of(((Number) value).longValue());
        } else if (value instanceof CharSequence) {
            return Literal.of(value.toString().getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof byte[]) {
            return Literal.of((byte[]) value);
        } else if (value instanceof ByteBuffer) {
            byte[] bytes = new byte[((ByteBuffer) value).remaining()];
            ((ByteBuffer) value).duplicate().get(bytes);
            return Literal.of(bytes);
        }
        throw new Fallback("the lake's filter has a constant of " + value.getClass());
    }
}
