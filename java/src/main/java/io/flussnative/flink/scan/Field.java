package io.flussnative.flink.scan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.annotation.JsonTypeName;

/** A column, or a field inside one. It is null also where a row around it is. */
@Internal
@JsonTypeName("field")
public final class Field extends Expr {
    private static final long serialVersionUID = 1L;

    private final ArrayList<String> path;

    public Field(List<String> path) {
        this.path = new ArrayList<>(path);
    }

    public static Field column(String name) {
        return new Field(List.of(name));
    }

    /** The column's name, followed by the names of fields inside it. */
    public List<String> path() {
        return Collections.unmodifiableList(path);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Field && path.equals(((Field) other).path);
    }

    @Override
    public int hashCode() {
        return path.hashCode();
    }

    @Override
    public String toString() {
        return String.join(".", path);
    }
}
