package io.flussnative.flink.planner;

import io.flussnative.flink.scan.Compute;
import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.types.DataType;

/**
 * Turns the planner's expressions over a scan's columns into ours. It takes only those for which
 * Rust gives exactly what Flink's generated code gives, and that cannot throw.
 */
final class Translator {
    /** Parsing and evaluating recurse once for each level. */
    private static final int MAX_DEPTH = 24;

    private final RowType columns;
    private final Map<RexNode, Expr> known = new HashMap<>();
    private int depth;

    Translator(RowType columns) {
        this.columns = columns;
    }

    static LogicalType typeOf(RexNode expression) {
        return FlinkTypeFactory.toLogicalType(expression.getType());
    }

    Expr watermark(RexNode expression) throws Fallback {
        LogicalType type = typeOf(expression);
        if (!Types.isTimestamp(type) || !Types.isInMillis(type)) {
            throw new Fallback("the watermark is of type " + type);
        }
        return value(expression);
    }

    List<Expr> values(List<RexNode> expressions) throws Fallback {
        List<Expr> values = new ArrayList<>();
        for (RexNode expression : expressions) {
            values.add(value(expression));
        }
        return values;
    }

    Expr value(RexNode expression) throws Fallback {
        if (depth == 0 && isDeeperThan(expression, MAX_DEPTH)) {
            throw new Fallback("an expression is nested deeper than " + MAX_DEPTH + " levels");
        }
        if (!known.containsKey(expression)) {
            depth++;
            try {
                known.put(expression, translate(expression));
            } finally {
                depth--;
            }
        }
        return known.get(expression);
    }

    private static boolean isDeeperThan(RexNode expression, int levels) {
        return expression instanceof RexCall
                && (levels == 0
                        || ((RexCall) expression)
                                .getOperands().stream()
                                        .anyMatch(it -> isDeeperThan(it, levels - 1)));
    }

    private Expr translate(RexNode expression) throws Fallback {
        if (expression instanceof RexInputRef) {
            return Field.column(columns.getFieldNames().get(((RexInputRef) expression).getIndex()));
        } else if (expression instanceof RexLiteral) {
            return Constant.of((RexLiteral) expression).asColumn();
        } else if (expression instanceof RexCall) {
            return call((RexCall) expression);
        } else if (expression instanceof RexFieldAccess) {
            Expr row = value(((RexFieldAccess) expression).getReferenceExpr());
            if (row instanceof Field) {
                return ((Field) row).inner(((RexFieldAccess) expression).getField().getName());
            }
        }
        throw new Fallback(expression.getKind() + " is not native");
    }

    private Expr call(RexCall call) throws Fallback {
        List<RexNode> operands = call.getOperands();
        String name = Functions.builtInName(call);
        switch (name) {
            case "AND":
                return Expr.allOf(values(operands));
            case "OR":
                return Expr.anyOf(values(operands));
            case "NOT":
                return value(operands.get(0)).negated();
            case "IS NULL":
                return isNull(call);
            case "IS NOT NULL":
                return isNull(call).negated();
            case "IS TRUE":
                return Conditions.isTrue(value(operands.get(0)));
            case "IS NOT TRUE":
                return Conditions.isTrue(value(operands.get(0))).negated();
            case "IS FALSE":
                return Conditions.isTrue(value(operands.get(0)).negated());
            case "IS NOT FALSE":
                return Conditions.isTrue(value(operands.get(0)).negated()).negated();
            case "=":
            case "<>":
            case "<":
            case "<=":
            case ">":
            case ">=":
                return new Conditions(this, call).comparison();
            case "SEARCH":
                return new Conditions(this, call).search();
            case "LIKE":
                return new Conditions(this, call).like();
            case "+":
            case "-":
            case "*":
            case "/":
            case "MOD":
                return new Arithmetic(this, call).translate(name);
            case "TO_TIMESTAMP_LTZ":
                return new Arithmetic(this, call).fromEpoch();
            case "CAST":
                return mayRound(call)
                        ? converted(operands.get(0), typeOf(call))
                        : cast(operands.get(0), typeOf(call), call);
            case "REINTERPRET":
                // The planner marks a computed event time so.
                if (Types.isTimestamp(typeOf(call)) && Types.isInMillis(typeOf(call))) {
                    return cast(operands.get(0), typeOf(call), call);
                }
                throw Functions.notNativeForTypes(call);
            case "CASE":
                return choice(Compute.Operation.CASE, call);
            case "COALESCE":
                return choice(Compute.Operation.COALESCE, call);
            default:
                throw Functions.notNative(call);
        }
    }

    /** For a type that says NOT NULL, Flink does not look at the value. */
    private Expr isNull(RexCall call) throws Fallback {
        RexNode tested = call.getOperands().get(0);
        Expr value = value(tested);
        if (!tested.getType().isNullable()) {
            throw Functions.notNativeForTypes(call);
        }
        return value.isNull();
    }

    private Expr choice(Compute.Operation operation, RexCall call) throws Fallback {
        List<RexNode> operands = call.getOperands();
        DataType result = Types.scalar(typeOf(call));
        List<Expr> arguments = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            boolean isCondition =
                    operation == Compute.Operation.CASE && i % 2 == 0 && i < operands.size() - 1;
            arguments.add(
                    isCondition
                            ? value(operands.get(i))
                            : cast(operands.get(i), typeOf(call), call));
        }
        return new Compute(operation, arguments, result);
    }

    /**
     * A narrower decimal is rounded half up, and is null if it does not fit. Flink expects that
     * null only where the types allow one.
     */
    private static boolean mayRound(RexCall cast) {
        RexNode operand = cast.getOperands().get(0);
        LogicalType from = typeOf(operand);
        LogicalType to = typeOf(cast);
        return !(operand instanceof RexLiteral)
                && Types.isExact(from)
                && to.is(LogicalTypeRoot.DECIMAL)
                && !Types.widens(from, to)
                && from.isNullable()
                && to.isNullable();
    }

    private Expr converted(RexNode operand, LogicalType to) throws Fallback {
        return new Compute(Compute.Operation.CAST, List.of(value(operand)), Types.scalar(to));
    }

    /** Only a cast that loses nothing is native. {@code call} is named if this one is not. */
    Expr cast(RexNode operand, LogicalType to, RexCall call) throws Fallback {
        if (RexUtil.isNullLiteral(operand, false)) {
            return new Compute(Compute.Operation.CONSTANT, List.of(), Types.scalar(to));
        }
        Expr value = value(operand);
        LogicalType from = typeOf(operand);
        if (Types.hasSameValues(from, to)
                || (operand instanceof RexLiteral && Constant.of((RexLiteral) operand).fills(to))) {
            return value;
        } else if (Types.widens(from, to)) {
            return converted(operand, to);
        }
        throw Functions.notNativeForTypes(call);
    }
}
