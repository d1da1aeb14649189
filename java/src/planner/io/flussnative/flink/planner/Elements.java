package io.flussnative.flink.planner;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.plan.Call;
import io.flussnative.flink.plan.Expr;
import io.flussnative.flink.plan.Literal;
import java.util.List;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;

/** Translates what takes a part out of an array, a map or a computed row. */
final class Elements {
    private Elements() {}

    static Expr cardinality(CallSite site) throws Fallback {
        site.check(site.type(0).isAnyOf(LogicalTypeRoot.ARRAY, LogicalTypeRoot.MAP));
        return site.as("cardinality", site.first());
    }

    static Expr item(CallSite site) throws Fallback {
        Expr whole = site.first();
        if (site.type(0) instanceof ArrayType) {
            Object position = site.constant(1);
            // Flink refuses the query for such a constant.
            site.check(!(position instanceof Integer) || (int) position > 0);
            return part(
                    "element",
                    whole,
                    site.integer(1, 0),
                    ((ArrayType) site.type(0)).getElementType());
        }
        site.check(site.type(0) instanceof MapType);
        MapType map = (MapType) site.type(0);
        site.check(
                Types.isText(map.getKeyType())
                        || (Types.isInteger(map.getKeyType())
                                && site.type(1).is(map.getKeyType().getTypeRoot())));
        return part(
                "map_value",
                whole,
                Types.isText(map.getKeyType()) ? site.text(1) : site.value(site.operands.get(1)),
                map.getValueType());
    }

    static Expr field(Expr row, RexFieldAccess access) throws Fallback {
        int position = access.getField().getIndex();
        return part(
                "field",
                row,
                Literal.of(position),
                Types.of(access.getReferenceExpr()).getChildren().get(position));
    }

    /** For a part that is missing though its type allows no null, Flink makes up a value. */
    private static Expr part(String function, Expr whole, Expr which, LogicalType type)
            throws Fallback {
        Expr part = new Call(function, List.of(whole, which), Types.part(type));
        return type.isNullable()
                ? part
                : new Call(CallSite.NOT_NULL, List.of(part), Types.part(type));
    }
}
