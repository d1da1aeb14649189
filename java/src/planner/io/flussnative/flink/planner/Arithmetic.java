package io.flussnative.flink.planner;

import io.flussnative.flink.jar.Versions;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.plan.Expr;
import io.flussnative.flink.plan.Literal;
import java.util.List;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Translates calculations with numbers. */
final class Arithmetic {
    /** Rust rounds to at most so many places, before or after the point. */
    private static final int MOST_PLACES = 40;

    private Arithmetic() {}

    static Expr calculate(String function, CallSite site) throws Fallback {
        if (!Types.isNumber(site.result)) {
            return Times.add(function, site);
        } else if (!site.has(1)) {
            return function.equals("add")
                    ? site.cast(site.operands.get(0), site.result)
                    : ofOne("negate", site);
        }
        List<Expr> values = site.values();
        site.check(Types.isNumber(site.type(0)) && Types.isNumber(site.type(1)));
        if (Types.isFloat(site.result)) {
            site.check(!function.equals("mod"));
            return site.as(
                    function,
                    Casts.operandAs(site, site.operands.get(0), site.result, false),
                    Casts.operandAs(site, site.operands.get(1), site.result, false));
        }
        site.check(Types.isExact(site.type(0)) && Types.isExact(site.type(1)));
        boolean divides = function.equals("mod") || function.equals("divide");
        Constant right = new Constant(site.constant(1), site.type(1));
        boolean mayBeZero = right.value == null || right.asDecimal().signum() == 0;
        if (divides && mayBeZero) {
            site.throwing();
        }
        if (function.equals("mod")) {
            site.check(
                    Types.isInteger(site.type(0))
                            && Types.isInteger(site.type(1))
                            && fitsResult(site, 1));
            return site.as(function, values.get(0), mayBeZero ? values.get(1) : right.asLiteral());
        }
        Expr value = site.as(function, operand(site, 0), operand(site, 1));
        // The planner widens a decimal so that every result fits, until it has no more digits.
        return LogicalTypeChecks.getPrecision(site.result) < DecimalType.MAX_PRECISION
                ? value
                : site.orNull(value);
    }

    private static Expr operand(CallSite site, int position) throws Fallback {
        Expr value = site.value(site.operands.get(position));
        if (fitsResult(site, position)) {
            return value;
        }
        site.check(site.result.is(LogicalTypeRoot.DECIMAL));
        // Flink 2 leaves the integer its own digits. Flink 1 fails on one that does not fit.
        return Versions.IS_FLINK_1
                ? site.throwing()
                        .as(
                                "case",
                                value.isNull(),
                                Constant.none(Types.scalar(site.result)),
                                site.as(CallSite.NOT_NULL, site.as("cast", value)))
                : value;
    }

    /** Flink casts an integer to the type of the result before it calculates. */
    private static boolean fitsResult(CallSite site, int position) throws Fallback {
        LogicalType type = site.type(position);
        if (type.is(LogicalTypeRoot.DECIMAL)) {
            return site.result.is(LogicalTypeRoot.DECIMAL);
        }
        Constant constant = new Constant(site.constant(position), type);
        boolean isConstant = site.result.is(LogicalTypeRoot.DECIMAL) && constant.value != null;
        return (isConstant ? constant.asDecimal().precision() : Types.wholeDigits(type))
                <= Types.wholeDigits(site.result);
    }

    static Expr ofOne(String function, CallSite site) throws Fallback {
        Expr value = site.first();
        site.check(!site.has(1) && hasKindOfResult(site));
        boolean isWhole = function.equals("floor") || function.equals("ceil");
        site.check(
                Types.isFloat(site.result)
                        || LogicalTypeChecks.getScale(site.result)
                                == (isWhole ? 0 : LogicalTypeChecks.getScale(site.type(0))));
        return site.as(function, value);
    }

    static Expr round(CallSite site) throws Fallback {
        Expr value = site.first();
        Object places = site.has(1) ? site.constant(1) : Integer.valueOf(0);
        if (!(places instanceof Integer) || Math.abs((long) (int) places) > MOST_PLACES) {
            throw new Fallback("ROUND is native only with a constant number of places");
        }
        site.check(hasKindOfResult(site));
        if (Types.isFloat(site.result)) {
            site.throwing();
        } else {
            site.check(
                    LogicalTypeChecks.getScale(site.result)
                            == Math.max(
                                    0,
                                    Math.min(
                                            (int) places,
                                            LogicalTypeChecks.getScale(site.type(0)))));
        }
        return site.as("round", value, Literal.of((int) places));
    }

    private static boolean hasKindOfResult(CallSite site) {
        return Types.isNumber(site.result) && site.type(0).is(site.result.getTypeRoot());
    }
}
