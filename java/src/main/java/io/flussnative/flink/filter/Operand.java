package io.flussnative.flink.filter;

import org.apache.flink.annotation.Internal;
import java.util.List;
import java.util.Locale;
import static java.util.stream.Collectors.joining;

import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.io.JsonStringEncoder;

/** A value of each row, and the tests on it. All but {@link #isNull} are unknown for a null. */
@Internal
public final class Operand {
    public enum Comparison {
        EQUAL,
        NOT_EQUAL,
        LESS,
        LESS_OR_EQUAL,
        GREATER,
        GREATER_OR_EQUAL
    }

    private final List<String> path;

    private Operand(List<String> path) {
        this.path = path;
    }

    public static Operand column(String name) {
        return new Operand(List.of(name));
    }

    public Condition isNull() {
        return test("\"is_null\"");
    }

    public Condition compare(Comparison how, Literal with) {
        String name = how.name().toLowerCase(Locale.ROOT);
        return test("compare", "[\"" + name + "\"," + with.json + "]");
    }

    public Condition in(List<Literal> list) {
        return test("in", list.stream().map(it -> it.json).collect(joining(",", "[", "]")));
    }

    public Condition startsWith(byte[] part) {
        return test("starts_with", Literal.bytes(part));
    }

    public Condition endsWith(byte[] part) {
        return test("ends_with", Literal.bytes(part));
    }

    public Condition contains(byte[] part) {
        return test("contains", Literal.bytes(part));
    }

    private Condition test(String kind, String content) {
        return test("{\"" + kind + "\":" + content + "}");
    }

    private Condition test(String test) {
        String names =
                path.stream()
                        .map(name -> new String(JsonStringEncoder.getInstance().quoteAsString(name)))
                        .collect(joining("\",\"", "[\"", "\"]"));
        return new Condition("test", "[{\"path\":" + names + "}," + test + "]");
    }
}
