package io.flussnative.flink.filter;

import io.flussnative.flink.filter.Operand.Comparison;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Turns Flink's filters into conditions that every row meets which Flink would keep. */
@Internal
public final class FlinkFilters {
    /** Each with the comparison that holds when its sides are swapped. */
    private static final Map<FunctionDefinition, List<Comparison>> COMPARISONS =
            Map.of(
                    BuiltInFunctionDefinitions.EQUALS, List.of(Comparison.EQUAL, Comparison.EQUAL),
                    BuiltInFunctionDefinitions.NOT_EQUALS,
                            List.of(Comparison.NOT_EQUAL, Comparison.NOT_EQUAL),
                    BuiltInFunctionDefinitions.LESS_THAN,
                            List.of(Comparison.LESS, Comparison.GREATER),
                    BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL,
                            List.of(Comparison.LESS_OR_EQUAL, Comparison.GREATER_OR_EQUAL),
                    BuiltInFunctionDefinitions.GREATER_THAN,
                            List.of(Comparison.GREATER, Comparison.LESS),
                    BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL,
                            List.of(Comparison.GREATER_OR_EQUAL, Comparison.LESS_OR_EQUAL));

    private static final Pattern PLAIN_TEXT_AMID_WILDCARDS =
            Pattern.compile("(%?)([^%_\\\\]+)(%?)");

    private final Map<String, List<String>> paths;

    /** {@code paths} gives the path in the table of each column that the planner may name. */
    public FlinkFilters(Map<String, List<String>> paths) {
        this.paths = paths;
    }

    /** {@link Condition#TRUE} if no part of the filter is understood. */
    public Condition relax(ResolvedExpression filter) {
        return wherever(filter, true);
    }

    /** A condition that is true wherever {@code expression} has the value {@code truth}. */
    private Condition wherever(ResolvedExpression expression, boolean truth) {
        FunctionDefinition function = functionOf(expression);
        List<ResolvedExpression> arguments = expression.getResolvedChildren();
        if (function == BuiltInFunctionDefinitions.AND
                || function == BuiltInFunctionDefinitions.OR) {
            return chain(expression, truth);
        } else if (function == BuiltInFunctionDefinitions.NOT) {
            return wherever(arguments.get(0), !truth);
        } else if (function == BuiltInFunctionDefinitions.IS_NULL
                || function == BuiltInFunctionDefinitions.IS_NOT_NULL) {
            boolean isNull = truth == (function == BuiltInFunctionDefinitions.IS_NULL);
            return operand(arguments.get(0))
                    .map(it -> being(isNull, it.operand.isNull()))
                    .orElse(Condition.TRUE);
        } else if (function == BuiltInFunctionDefinitions.LIKE && arguments.size() == 2) {
            return operand(arguments.get(0))
                    .flatMap(
                            it ->
                                    it.text(arguments.get(1))
                                            .flatMap(pattern -> like(it.operand, pattern)))
                    .map(it -> being(truth, it))
                    .orElse(Condition.TRUE);
        } else if (function != null && COMPARISONS.containsKey(function)) {
            List<Comparison> how = COMPARISONS.get(function);
            return compare(arguments.get(0), how.get(0), arguments.get(1), truth)
                    .or(() -> compare(arguments.get(1), how.get(1), arguments.get(0), truth))
                    .orElse(Condition.TRUE);
        }
        return operand(expression)
                .filter(it -> it.type.is(LogicalTypeRoot.BOOLEAN))
                .map(it -> it.operand.compare(Comparison.EQUAL, Literal.of(truth)))
                .orElse(Condition.TRUE);
    }

    /** Flink spells IN as a chain of OR, and NOT IN as one of AND. They become lists again. */
    private Condition chain(ResolvedExpression chain, boolean truth) {
        FunctionDefinition operator = functionOf(chain);
        boolean isOr = operator == BuiltInFunctionDefinitions.OR;
        FunctionDefinition listed =
                isOr ? BuiltInFunctionDefinitions.EQUALS : BuiltInFunctionDefinitions.NOT_EQUALS;
        List<Condition> parts = new ArrayList<>();
        Map<String, Operand> operands = new LinkedHashMap<>();
        Map<String, List<Literal>> lists = new HashMap<>();
        for (Queue<ResolvedExpression> rest = new ArrayDeque<>(List.of(chain)); !rest.isEmpty(); ) {
            ResolvedExpression part = rest.remove();
            List<ResolvedExpression> arguments = part.getResolvedChildren();
            Optional<FlinkOperand> left =
                    functionOf(part) == listed
                            ? operand(arguments.get(0)).filter(it -> !it.isFloating())
                            : Optional.empty();
            Optional<Literal> right = left.flatMap(it -> it.literal(arguments.get(1)));
            if (functionOf(part) == operator) {
                rest.addAll(arguments);
            } else if (right.isPresent()) {
                String key = left.get().operand.toJson();
                operands.put(key, left.get().operand);
                lists.computeIfAbsent(key, unused -> new ArrayList<>()).add(right.get());
            } else {
                parts.add(wherever(part, truth));
            }
        }
        operands.forEach(
                (key, operand) -> parts.add(being(isOr == truth, operand.in(lists.get(key)))));
        return isOr == truth ? Condition.anyOf(parts) : Condition.allOf(parts);
    }

    private Optional<Condition> compare(
            ResolvedExpression left, Comparison how, ResolvedExpression right, boolean truth) {
        return operand(left)
                .flatMap(
                        it ->
                                it.literal(right)
                                        .map(
                                                constant ->
                                                        orNaN(
                                                                it,
                                                                being(
                                                                        truth,
                                                                        it.operand.compare(
                                                                                how, constant)))));
    }

    /**
     * Flink's planner rewrites comparisons as if there were no NaN, so it must judge those itself.
     */
    private static Condition orNaN(FlinkOperand value, Condition condition) {
        if (!value.isFloating()) {
            return condition;
        }
        Condition isANumber =
                value.operand.compare(
                        Comparison.GREATER_OR_EQUAL, Literal.floating(Double.NEGATIVE_INFINITY));
        return Condition.anyOf(List.of(condition, isANumber.negated()));
    }

    private static Optional<Condition> like(Operand operand, String pattern) {
        Matcher parts = PLAIN_TEXT_AMID_WILDCARDS.matcher(pattern);
        if (!parts.matches()) {
            return Optional.empty();
        }
        byte[] text = parts.group(2).getBytes(StandardCharsets.UTF_8);
        if (parts.group(1).isEmpty()) {
            return parts.group(3).isEmpty()
                    ? Optional.empty()
                    : Optional.of(operand.startsWith(text));
        }
        return Optional.of(
                parts.group(3).isEmpty() ? operand.endsWith(text) : operand.contains(text));
    }

    private Optional<FlinkOperand> operand(ResolvedExpression expression) {
        return FlinkOperand.of(expression, paths);
    }

    private static Condition being(boolean truth, Condition condition) {
        return truth ? condition : condition.negated();
    }

    @Nullable
    private static FunctionDefinition functionOf(ResolvedExpression expression) {
        return expression instanceof CallExpression
                ? ((CallExpression) expression).getFunctionDefinition()
                : null;
    }
}
