package io.flussnative.flink.filter;

import org.apache.flink.annotation.Internal;
import java.util.List;
import static java.util.stream.Collectors.joining;

/** A condition on rows in SQL's three-valued logic. Its other end is {@code filter/mod.rs}. */
@Internal
public final class Condition {
    public static final Condition TRUE = allOf(List.of());
    public static final Condition FALSE = anyOf(List.of());

    private final String json;

    Condition(String kind, String content) {
        json = "{\"" + kind + "\":" + content + "}";
    }

    public static Condition allOf(List<Condition> parts) {
        return new Condition("and", list(parts));
    }

    public static Condition anyOf(List<Condition> parts) {
        return new Condition("or", list(parts));
    }

    public Condition negated() {
        return new Condition("not", json);
    }

    public String toJson() {
        return json;
    }

    private static String list(List<Condition> parts) {
        return parts.stream().map(Condition::toJson).collect(joining(",", "[", "]"));
    }
}
