package io.flussnative.flink.lake;

import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.filter.Literal;
import io.flussnative.flink.filter.Operand;
import io.flussnative.flink.filter.Operand.Comparison;
import io.flussnative.flink.options.Fallback;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.fluss.types.RowType;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.predicate.And;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.Predicate;

/** The condition that keeps the same rows as a predicate of Paimon. */
final class PaimonFilter {
    /** Functions go by name, as each version of Paimon has others. */
    private static final Map<String, Comparison> COMPARISONS =
            Map.of(
                    "Equal", Comparison.EQUAL,
                    "NotEqual", Comparison.NOT_EQUAL,
                    "LessThan", Comparison.LESS,
                    "LessOrEqual", Comparison.LESS_OR_EQUAL,
                    "GreaterThan", Comparison.GREATER,
                    "GreaterOrEqual", Comparison.GREATER_OR_EQUAL);

    final Optional<Condition> condition;

    /** Paimon 1.3 takes bytes as signed when it orders them, and we do as SQL does. */
    boolean ordersBytes;

    private final RowType columnsRead;

    PaimonFilter(@Nullable Predicate predicate, RowType columnsRead) throws Fallback {
        this.columnsRead = columnsRead;
        condition = predicate == null ? Optional.empty() : Optional.of(convert(predicate));
    }

    private Condition convert(Predicate predicate) throws Fallback {
        if (predicate instanceof LeafPredicate) {
            return convertLeaf((LeafPredicate) predicate);
        }
        CompoundPredicate compound = (CompoundPredicate) predicate;
        List<Condition> parts = new ArrayList<>();
        for (Predicate child : compound.children()) {
            parts.add(convert(child));
        }
        return compound.function() instanceof And ? Condition.allOf(parts) : Condition.anyOf(parts);
    }

    @SuppressWarnings("deprecation") // Paimon 1.3 has no other way to the column's name.
    private Condition convertLeaf(LeafPredicate leaf) throws Fallback {
        String function = leaf.function().getClass().getSimpleName();
        if (function.equals("AlwaysTrue")) {
            return Condition.TRUE;
        }
        if (function.equals("AlwaysFalse")
                || (leaf.literals().stream().anyMatch(Objects::isNull) && !function.equals("In"))) {
            return Condition.FALSE;
        }
        Operand column = LakeScan.columnOf(columnsRead, leaf.fieldName());
        List<Object> values = leaf.literals();
        switch (function) {
            case "IsNull":
                return column.isNull();
            case "IsNotNull":
                return column.isNull().negated();
            case "In":
                return column.in(literals(values));
            case "NotIn":
                return column.in(literals(values)).negated();
            case "Between":
                return between(column, values);
            case "NotBetween":
                return between(column, values).negated();
            case "StartsWith":
                return column.startsWith(((BinaryString) values.get(0)).toBytes());
            case "EndsWith":
                return column.endsWith(((BinaryString) values.get(0)).toBytes());
            case "Contains":
                return column.contains(((BinaryString) values.get(0)).toBytes());
            default:
                if (!COMPARISONS.containsKey(function)) {
                    throw new Fallback("the lake's filter has the function " + function);
                }
                return compare(column, COMPARISONS.get(function), values.get(0));
        }
    }

    private Condition between(Operand column, List<Object> bounds) throws Fallback {
        return Condition.allOf(
                List.of(
                        compare(column, Comparison.GREATER_OR_EQUAL, bounds.get(0)),
                        compare(column, Comparison.LESS_OR_EQUAL, bounds.get(1))));
    }

    private Condition compare(Operand column, Comparison how, Object value) throws Fallback {
        ordersBytes |=
                value instanceof byte[] && how != Comparison.EQUAL && how != Comparison.NOT_EQUAL;
        return column.compare(how, literal(value));
    }

    private static List<Literal> literals(List<Object> values) throws Fallback {
        List<Literal> literals = new ArrayList<>();
        for (Object value : values) {
            if (value != null) {
                literals.add(literal(value));
            }
        }
        return literals;
    }

    private static Literal literal(Object value) throws Fallback {
        if (value instanceof BinaryString) {
            return Literal.of(((BinaryString) value).toBytes());
        } else if (value instanceof Decimal) {
            return Literal.of(((Decimal) value).toBigDecimal());
        } else if (value instanceof Timestamp) {
            Timestamp time = (Timestamp) value;
            return Literal.timestamp(time.getMillisecond(), time.getNanoOfMillisecond());
        }
        return JavaLiterals.of(value);
    }
}
