package io.flussnative.flink.planner;

import static java.util.stream.Collectors.joining;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.plan.Call;
import io.flussnative.flink.plan.Expr;
import io.flussnative.flink.plan.JvmRule;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** One call of a function in a query, and what the translation of any function needs. */
final class CallSite {
    /** The function that defers each row in which its argument is null. */
    static final String NOT_NULL = "not_null";

    interface Operands {
        Expr translate(RexNode operand) throws Fallback;
    }

    final RexCall call;
    final List<RexNode> operands;
    final LogicalType result;
    private final RelNode scan;
    private final Operands translator;
    private final Runnable onThrowing;

    CallSite(RexCall call, RelNode scan, Operands translator, Runnable onThrowing) {
        this.scan = scan;
        this.onThrowing = onThrowing;
        this.call = call;
        this.translator = translator;
        operands = call.getOperands();
        result = Types.of(call);
    }

    Expr value(RexNode operand) throws Fallback {
        return translator.translate(operand);
    }

    Expr first() throws Fallback {
        return value(operands.get(0));
    }

    List<Expr> values() throws Fallback {
        List<Expr> values = new ArrayList<>();
        for (RexNode operand : operands) {
            values.add(value(operand));
        }
        return values;
    }

    /** The site of a call among the operands, whose translation is a part of this one's. */
    CallSite inner(RexNode operand) {
        return new CallSite((RexCall) operand, scan, translator, onThrowing);
    }

    LogicalType type(int position) {
        return Types.of(operands.get(position));
    }

    boolean has(int position) {
        return position < operands.size();
    }

    Expr text(int position) throws Fallback {
        check(has(position) && Types.isText(type(position)));
        return value(operands.get(position));
    }

    /**
     * An operand that Flink takes as an {@code int}, or {@code otherwise} if the call has none
     * there.
     */
    Expr integer(int position, int otherwise) throws Fallback {
        if (!has(position)) {
            return Constant.integer(otherwise);
        }
        check(Types.isInteger(type(position)) && !type(position).is(LogicalTypeRoot.BIGINT));
        return value(operands.get(position));
    }

    /** In Flink's internal form. It is null if the operand is no literal. */
    @Nullable
    Object constant(int position) throws Fallback {
        RexNode operand = operands.get(position);
        return operand instanceof RexLiteral ? Constant.of((RexLiteral) operand).value : null;
    }

    /** An operand that must be a constant text, and is {@code what} to the user. */
    String constantText(int position, String what) throws Fallback {
        if (!(constant(position) instanceof StringData)) {
            throw new Fallback(
                    call.getOperator().getName() + " is native only with a constant " + what);
        }
        return constant(position).toString();
    }

    /** A keyword such as a unit of time, or null if the operand is none. */
    @Nullable
    Enum<?> keyword(int position) {
        RexNode operand = operands.get(position);
        Object value = operand instanceof RexLiteral ? ((RexLiteral) operand).getValue() : null;
        return value instanceof Enum ? (Enum<?>) value : null;
    }

    /** The session's time zone. */
    Expr zone() {
        return JvmRule.of(TableConfigUtils.getLocalTimeZone(settings()));
    }

    TableConfig settings() {
        return ShortcutUtils.unwrapTableConfig(scan);
    }

    CodeGeneratorContext codeContext() {
        return new CodeGeneratorContext(settings(), ShortcutUtils.unwrapClassLoader(scan));
    }

    /** Notes that Flink throws on some values of this call. */
    CallSite throwing() {
        onThrowing.run();
        return this;
    }

    /** The operand as a value of another type. Only a cast that loses nothing is native. */
    Expr cast(RexNode operand, LogicalType to) throws Fallback {
        if (RexUtil.isNullLiteral(operand, false)) {
            return Constant.none(Types.scalar(to));
        }
        Expr value = value(operand);
        LogicalType from = Types.of(operand);
        if (Types.hasSameValues(from, to)
                || (operand instanceof RexLiteral && Constant.of((RexLiteral) operand).fills(to))) {
            return value;
        }
        check(Types.widens(from, to));
        return new Call("cast", List.of(value), Types.scalar(to));
    }

    /** A call of a function in Rust's table, with the result type of this one. */
    Expr as(String function, Expr... arguments) throws Fallback {
        return new Call(function, List.of(arguments), Types.scalar(result));
    }

    /** The same for a function that can give a null of its own. */
    Expr orNull(String function, Expr... arguments) throws Fallback {
        return orNull(as(function, arguments));
    }

    /** What Flink makes of a null where the type allows none is left to its own code. */
    Expr orNull(Expr value) throws Fallback {
        return result.isNullable() ? value : as(NOT_NULL, value);
    }

    void check(boolean isNative) throws Fallback {
        if (!isNative) {
            throw refusal();
        }
    }

    Fallback refusal() {
        return new Fallback(
                operands.stream()
                        .map(it -> it.getType().getSqlTypeName().toString())
                        .distinct()
                        .collect(
                                joining(
                                        ", ",
                                        "this " + call.getOperator().getName() + " of ",
                                        " is not native")));
    }
}
