package io.flussnative.flink.filter;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** A condition on rows in SQL's three-valued logic. Its other end is {@code filter/mod.rs}. */
@Internal
public final class Condition implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String AND = "and";
    private static final String OR = "or";

    public static final Condition TRUE = new Condition(AND, "");
    public static final Condition FALSE = new Condition(OR, "");

    private final String kind;

    /** For a list, without its brackets. */
    private final String content;

    Condition(String kind, String content) {
        this.kind = kind;
        this.content = content;
    }

    public static Condition allOf(List<Condition> parts) {
        return join(AND, FALSE, parts);
    }

    public static Condition anyOf(List<Condition> parts) {
        return join(OR, TRUE, parts);
    }

    /** A chain of one operator becomes one list, since planners nest such chains very deep. */
    private static Condition join(String kind, Condition decisive, List<Condition> parts) {
        if (parts.stream().anyMatch(it -> it.is(decisive))) {
            return decisive;
        }
        return new Condition(
                kind,
                parts.stream()
                        .map(it -> it.kind.equals(kind) ? it.content : it.toJson())
                        .filter(json -> !json.isEmpty())
                        .collect(joining(",")));
    }

    public Condition negated() {
        return is(TRUE) ? FALSE : is(FALSE) ? TRUE : new Condition("not", toJson());
    }

    /** Whether it has the same form. */
    public boolean is(Condition other) {
        return kind.equals(other.kind) && content.equals(other.content);
    }

    public String toJson() {
        return "{\"" + kind + "\":" + (kind.equals("not") ? content : "[" + content + "]") + "}";
    }
}
