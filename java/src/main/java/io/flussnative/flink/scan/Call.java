package io.flussnative.flink.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.annotation.JsonTypeName;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;

/** A function of other expressions. The methods of {@link Expr} make these. */
@Internal
@JsonTypeName("call")
public final class Call extends Expr {
    private static final long serialVersionUID = 1L;

    /** Rust's {@code Function} says which arguments each takes. */
    public enum Function {
        AND,
        OR,
        NOT,
        IS_NULL,
        EQUAL,
        NOT_EQUAL,
        LESS,
        LESS_OR_EQUAL,
        GREATER,
        GREATER_OR_EQUAL,
        IN,
        STARTS_WITH,
        ENDS_WITH,
        CONTAINS,
        LIKE,
        MOD
    }

    final Function function;
    final ArrayList<Expr> arguments;

    Call(Function function, List<Expr> arguments) {
        this.function = function;
        this.arguments = new ArrayList<>(arguments);
    }

    @Override
    DataType typeIn(RowType columns) {
        return function == Function.MOD ? DataTypes.BIGINT() : DataTypes.BOOLEAN();
    }

    @Override
    void addFields(Set<Field> values, Set<Field> nullTested) {
        if (function == Function.IS_NULL && arguments.get(0) instanceof Field) {
            nullTested.add((Field) arguments.get(0));
        } else {
            arguments.forEach(it -> it.addFields(values, nullTested));
        }
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Call
                && function == ((Call) other).function
                && arguments.equals(((Call) other).arguments);
    }

    @Override
    public int hashCode() {
        return Objects.hash(function, arguments);
    }

    @Override
    public String toString() {
        return function + arguments.toString();
    }
}
