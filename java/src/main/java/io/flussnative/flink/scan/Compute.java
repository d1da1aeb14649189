package io.flussnative.flink.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.annotation.JsonTypeName;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.RowType;

/** A value whose type the planner has chosen, because overflow and rounding depend on it. */
@Internal
@JsonTypeName("compute")
public final class Compute extends Expr {
    private static final long serialVersionUID = 1L;

    /** Rust's {@code Operation} says which arguments each takes. */
    public enum Operation {
        CONSTANT,
        CAST,
        ADD,
        SUBTRACT,
        MULTIPLY,
        DIVIDE,
        CASE,
        COALESCE,
        SHIFT,
        FROM_EPOCH,
        ROW
    }

    private final Operation operation;
    private final ArrayList<Expr> arguments;
    private final DataType result;

    public Compute(Operation operation, List<? extends Expr> arguments, DataType result) {
        this.operation = operation;
        this.arguments = new ArrayList<>(arguments);
        this.result = result;
    }

    /** A row of {@code fields} where {@code condition} is true, and null elsewhere. */
    public static Expr rowWhere(Expr condition, List<Expr> fields, RowType columns) {
        List<Expr> arguments = new ArrayList<>(List.of(condition));
        arguments.addAll(fields);
        return new Compute(Operation.ROW, arguments, rowOf(fields.stream(), columns));
    }

    static RowType rowOf(Stream<Expr> fields, RowType columns) {
        return RowType.of(fields.map(it -> it.typeIn(columns)).toArray(DataType[]::new));
    }

    @Override
    DataType typeIn(RowType columns) {
        return result;
    }

    @Override
    void addFields(Set<Field> values, Set<Field> nullTested) {
        arguments.forEach(it -> it.addFields(values, nullTested));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Compute
                && operation == ((Compute) other).operation
                && arguments.equals(((Compute) other).arguments)
                && result.equals(((Compute) other).result);
    }

    @Override
    public int hashCode() {
        return Objects.hash(operation, arguments, result);
    }

    @Override
    public String toString() {
        return operation + arguments.toString();
    }
}
