package io.flussnative.flink.filter;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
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
    @Nullable private final Long modulus;

    private Operand(List<String> path, @Nullable Long modulus) {
        this.path = path;
        this.modulus = modulus;
    }

    /** A column's name, and then those of fields inside it. */
    public static Operand at(List<String> path) {
        return new Operand(path, null);
    }

    /** Empty if this is a remainder already. */
    Optional<Operand> modulo(long divisor) {
        return modulus == null ? Optional.of(new Operand(path, divisor)) : Optional.empty();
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
        return new Condition("test", toJson() + "," + test);
    }

    String toJson() {
        String names =
                path.stream()
                        .map(
                                name ->
                                        new String(
                                                JsonStringEncoder.getInstance()
                                                        .quoteAsString(name)))
                        .collect(joining("\",\"", "[\"", "\"]"));
        return "{\"path\":" + names + ",\"modulus\":" + modulus + "}";
    }
}
