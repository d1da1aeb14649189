package io.flussnative.flink.planner;

import io.flussnative.flink.scan.Call;
import io.flussnative.flink.scan.Compute;
import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.Literal;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.fluss.types.DataTypes;

/** Translates one calculation with integers, decimals or timestamps. */
final class Arithmetic {
    private static final Map<String, Compute.Operation> OPERATIONS =
            Map.of(
                    "+",
                    Compute.Operation.ADD,
                    "-",
                    Compute.Operation.SUBTRACT,
                    "*",
                    Compute.Operation.MULTIPLY,
                    "/",
                    Compute.Operation.DIVIDE);

    /** Rust has room for the quotient of any decimal and a divisor of so many digits. */
    private static final int LONGEST_DIVISOR = 37;

    private final Translator translator;
    private final RexCall call;
    private final List<RexNode> operands;
    private final LogicalType result;

    Arithmetic(Translator translator, RexCall call) {
        this.translator = translator;
        this.call = call;
        operands = call.getOperands();
        result = Translator.typeOf(call);
    }

    Expr translate(String operator) throws Fallback {
        if (Types.isTimestamp(result)) {
            return shift(operator);
        }
        List<Expr> values = translator.values(operands);
        check(
                Types.isExact(result)
                        && operands.stream().map(Translator::typeOf).allMatch(Types::isExact));
        if (operands.size() == 1) {
            check(Types.hasSameValues(Translator.typeOf(operands.get(0)), result));
            Expr zero =
                    new Compute(
                            Compute.Operation.CONSTANT, List.of(Literal.of(0)), DataTypes.BIGINT());
            return compute(OPERATIONS.get(operator), zero, values.get(0));
        } else if (operator.equals("MOD")) {
            check(
                    operands.stream().map(Translator::typeOf).allMatch(Types::isInteger)
                            && fitsResult(operands.get(1)));
            Expr remainder = values.get(0).call(Call.Function.MOD, divisor().asLiteral());
            return result.is(LogicalTypeRoot.BIGINT)
                    ? remainder
                    : compute(Compute.Operation.CAST, remainder);
        } else if (operator.equals("/")) {
            check(divisor().asDecimal().precision() <= LONGEST_DIVISOR);
        }
        for (RexNode operand : operands) {
            check(fitsResult(operand));
        }
        // A decimal that overflows is null, on which a type that says NOT NULL makes Flink fail in
        // its own ways.
        check(
                result.isNullable()
                        || LogicalTypeChecks.getPrecision(result) < DecimalType.MAX_PRECISION);
        return compute(OPERATIONS.get(operator), values.get(0), values.get(1));
    }

    /** Flink casts an integer to the type of the result before it calculates. */
    private boolean fitsResult(RexNode operand) throws Fallback {
        LogicalType type = Translator.typeOf(operand);
        if (type.is(LogicalTypeRoot.DECIMAL)) {
            return result.is(LogicalTypeRoot.DECIMAL);
        }
        boolean isConstant =
                result.is(LogicalTypeRoot.DECIMAL)
                        && operand instanceof RexLiteral
                        && !RexUtil.isNullLiteral(operand, false);
        return (isConstant
                        ? Constant.of((RexLiteral) operand).asDecimal().precision()
                        : Types.wholeDigits(type))
                <= Types.wholeDigits(result);
    }

    /** Any other divisor could be zero, for which Flink throws. */
    private Constant divisor() throws Fallback {
        Constant divisor = constant(operands.get(1));
        if (divisor.value == null || divisor.asDecimal().signum() == 0) {
            throw new Fallback(
                    call.getOperator().getName() + " is native only with a constant divisor");
        }
        return divisor;
    }

    private Expr shift(String operator) throws Fallback {
        check(operands.size() == 2 && (operator.equals("+") || operator.equals("-")));
        Expr time = translator.value(operands.get(0));
        check(
                Types.hasSameValues(Translator.typeOf(operands.get(0)), result)
                        && Translator.typeOf(operands.get(1))
                                .is(LogicalTypeRoot.INTERVAL_DAY_TIME));
        Object millis = constant(operands.get(1)).value;
        check(millis != null);
        return compute(
                Compute.Operation.SHIFT,
                time,
                Literal.of(operator.equals("+") ? (long) millis : -(long) millis));
    }

    Expr fromEpoch() throws Fallback {
        Expr count = translator.value(operands.get(0));
        Object digits = operands.size() == 1 ? Integer.valueOf(3) : constant(operands.get(1)).value;
        check(
                Types.isInteger(Translator.typeOf(operands.get(0)))
                        && Types.isInMillis(result)
                        && result.isNullable());
        check(Integer.valueOf(0).equals(digits) || Integer.valueOf(3).equals(digits));
        return compute(
                Compute.Operation.FROM_EPOCH, count, Literal.of(digits.equals(0) ? 1000 : 1));
    }

    /** Its value is null if the operand is no literal. */
    private static Constant constant(RexNode operand) throws Fallback {
        return operand instanceof RexLiteral
                ? Constant.of((RexLiteral) operand)
                : new Constant(null, Translator.typeOf(operand));
    }

    private Expr compute(Compute.Operation operation, Expr... arguments) throws Fallback {
        return new Compute(operation, List.of(arguments), Types.scalar(result));
    }

    private void check(boolean isNative) throws Fallback {
        if (!isNative) {
            throw Functions.notNativeForTypes(call);
        }
    }
}
