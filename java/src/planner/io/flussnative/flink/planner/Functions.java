package io.flussnative.flink.planner;

import static java.util.stream.Collectors.joining;

import io.flussnative.flink.scan.Fallback;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;

/** Tells Flink's built-in functions apart from each other, and from a user's of the same name. */
final class Functions {
    /** These give a value for any arguments, and always the same. */
    private static final Set<String> HARMLESS =
            Set.of(
                    "AND",
                    "OR",
                    "NOT",
                    "IS NULL",
                    "IS NOT NULL",
                    "IS TRUE",
                    "IS NOT TRUE",
                    "IS FALSE",
                    "IS NOT FALSE",
                    "=",
                    "<>",
                    "<",
                    "<=",
                    ">",
                    ">=",
                    "SEARCH",
                    "LOWER",
                    "UPPER",
                    "CHAR_LENGTH",
                    "CHARACTER_LENGTH",
                    "CARDINALITY");

    private Functions() {}

    /** The name in upper case, or an empty one for a user's function. */
    static String builtInName(RexCall call) {
        SqlOperator operator = call.getOperator();
        boolean isUsers =
                operator instanceof BridgingSqlFunction
                        ? !(((BridgingSqlFunction) operator).getDefinition()
                                instanceof BuiltInFunctionDefinition)
                        : operator instanceof SqlFunction
                                && ((SqlFunction) operator).getFunctionType().isUserDefined();
        return isUsers ? "" : operator.getName().toUpperCase(Locale.ROOT);
    }

    /** Whether it is a call that may be skipped for some rows without anyone noticing. */
    static boolean isHarmless(RexNode expression) {
        return expression instanceof RexCall
                && HARMLESS.contains(builtInName((RexCall) expression));
    }

    /** Such a column is only a placeholder. The clock is read by the operator that uses it. */
    static boolean isProcessingTime(RexNode column) {
        return column instanceof RexCall && builtInName((RexCall) column).equals("PROCTIME");
    }

    static Fallback notNative(RexCall call) {
        return new Fallback(call.getOperator().getName() + " is not native");
    }

    static Fallback notNativeForTypes(RexCall call) {
        return new Fallback(
                call.getOperands().stream()
                        .map(it -> it.getType().getSqlTypeName().toString())
                        .distinct()
                        .collect(
                                joining(
                                        ", ",
                                        "this " + call.getOperator().getName() + " of ",
                                        " is not native")));
    }
}
