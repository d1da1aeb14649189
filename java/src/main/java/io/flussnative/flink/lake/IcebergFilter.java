package io.flussnative.flink.lake;

import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.filter.Literal;
import io.flussnative.flink.filter.Operand;
import io.flussnative.flink.filter.Operand.Comparison;
import io.flussnative.flink.options.Fallback;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.fluss.types.DataTypeFamily;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.UnboundPredicate;

/** The condition that keeps the same rows as Iceberg's evaluator, to which null is a low value. */
final class IcebergFilter {
    final Optional<Condition> condition;

    /** The evaluator keeps their nulls, but only in the row groups that Iceberg does not skip. */
    final Set<String> columnsBelowABound = new HashSet<>();

    private final RowType columnsRead;

    IcebergFilter(@Nullable Expression expression, RowType columnsRead) throws Fallback {
        this.columnsRead = columnsRead;
        condition = expression == null ? Optional.empty() : Optional.of(convert(expression));
    }

    private Condition convert(Expression expression) throws Fallback {
        switch (expression.op()) {
            case TRUE:
                return Condition.TRUE;
            case FALSE:
                return Condition.FALSE;
            case AND:
                And and = (And) expression;
                return Condition.allOf(List.of(convert(and.left()), convert(and.right())));
            case OR:
                Or or = (Or) expression;
                return Condition.anyOf(List.of(convert(or.left()), convert(or.right())));
            default:
                if (expression instanceof UnboundPredicate) {
                    return convertLeaf((UnboundPredicate<?>) expression);
                }
                throw unknown(expression);
        }
    }

    private Condition convertLeaf(UnboundPredicate<?> leaf) throws Fallback {
        String name = leaf.ref().name();
        Operand column = LakeScan.columnOf(columnsRead, name);
        switch (leaf.op()) {
            case IS_NULL:
                return column.isNull();
            case NOT_NULL:
                return column.isNull().negated();
            case EQ:
            case IN:
                return column.in(literals(leaf));
            case NOT_EQ:
            case NOT_IN:
                return Condition.anyOf(
                        List.of(column.isNull(), column.in(literals(leaf)).negated()));
            case GT:
                return column.compare(Comparison.GREATER, literals(leaf).get(0));
            case GT_EQ:
                return column.compare(Comparison.GREATER_OR_EQUAL, literals(leaf).get(0));
            case LT:
                columnsBelowABound.add(name);
                return column.compare(Comparison.LESS, literals(leaf).get(0));
            case LT_EQ:
                columnsBelowABound.add(name);
                return column.compare(Comparison.LESS_OR_EQUAL, literals(leaf).get(0));
            case STARTS_WITH:
                return column.startsWith(
                        leaf.literal().value().toString().getBytes(StandardCharsets.UTF_8));
            default:
                throw unknown(leaf);
        }
    }

    private List<Literal> literals(UnboundPredicate<?> leaf) throws Fallback {
        String name = leaf.ref().name();
        if (columnsRead.getTypeAt(columnsRead.getFieldIndex(name)).is(DataTypeFamily.DATETIME)) {
            // Stock's own conversion fails on these, so it is not known in which unit they come.
            throw new Fallback("the lake's filter compares the date or time `" + name + "`");
        }
        List<Literal> literals = new ArrayList<>();
        for (org.apache.iceberg.expressions.Literal<?> literal : leaf.literals()) {
            literals.add(JavaLiterals.of(literal.value()));
        }
        return literals;
    }

    private static Fallback unknown(Expression expression) {
        return new Fallback("the lake's filter has the operation " + expression.op());
    }
}
