package io.flussnative.flink.plan;

import static java.util.stream.Collectors.toList;

import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.filter.FlinkFilters;
import io.flussnative.flink.row.NestedProjection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.NestedFieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** What the planner has pushed into one table source beyond what stock takes. */
final class PushDowns {
    final PushDownRules rules;
    @Nullable NestedProjection nested;
    boolean hasWatermark;

    private final PlannedScan plain;
    private Condition filter = Condition.TRUE;

    PushDowns(PushDownRules rules, PlannedScan plain) {
        this.rules = rules;
        this.plain = plain;
    }

    PushDowns copy() {
        PushDowns copy = new PushDowns(rules, plain);
        copy.nested = nested;
        copy.hasWatermark = hasWatermark;
        copy.filter = filter;
        return copy;
    }

    PlannedScan plan() {
        // Dropped rows would be missed by a watermark that we cannot follow.
        boolean mayDropRows = !hasWatermark || rules.eventTime != null;
        return new PlannedScan(
                plain,
                nested,
                mayDropRows ? filter : Condition.TRUE,
                hasWatermark ? rules.eventTime : null);
    }

    void applyProjection(SupportsProjectionPushDown stock, int[][] paths, DataType output) {
        if (Stream.of(paths).allMatch(path -> path.length == 1)) {
            nested = null;
            stock.applyProjection(paths, output);
            return;
        }
        nested = new NestedProjection(rules.table, paths, (RowType) output.getLogicalType());
        int[][] columns =
                IntStream.of(nested.columns)
                        .mapToObj(column -> new int[] {column})
                        .toArray(int[][]::new);
        stock.applyProjection(columns, DataTypes.of(nested.wholeColumns()));
    }

    /** Filters that we use count as accepted, or the planner would share this scan with others. */
    SupportsFilterPushDown.Result applyFilters(
            DynamicTableSource stock, List<ResolvedExpression> filters) {
        Map<String, List<String>> paths = pathsByName();
        List<ResolvedExpression> knownToStock =
                filters.stream()
                        .filter(it -> nested == null || namesOnlyColumns(it, paths))
                        .collect(toList());
        SupportsFilterPushDown.Result stocks = rules.stockFilters.apply(stock, knownToStock);
        if (nested == null && !rules.allowsFilters) {
            return stocks;
        }
        List<ResolvedExpression> accepted = new ArrayList<>(stocks.getAcceptedFilters());
        List<Condition> conditions = new ArrayList<>();
        for (ResolvedExpression each :
                rules.allowsFilters ? filters : List.<ResolvedExpression>of()) {
            Condition condition = new FlinkFilters(paths).relax(each);
            conditions.add(condition);
            if (!condition.is(Condition.TRUE) && !accepted.contains(each)) {
                accepted.add(each);
            }
        }
        filter = Condition.allOf(conditions);
        return SupportsFilterPushDown.Result.of(accepted, filters);
    }

    private Map<String, List<String>> pathsByName() {
        Map<String, List<String>> paths = new HashMap<>();
        if (nested == null) {
            rules.table.getFieldNames().forEach(name -> paths.put(name, List.of(name)));
        } else {
            Iterator<List<String>> each = nested.namedPaths().iterator();
            nested.output.getFieldNames().forEach(name -> paths.put(name, each.next()));
        }
        return paths;
    }

    private static boolean namesOnlyColumns(
            ResolvedExpression expression, Map<String, List<String>> paths) {
        if (expression instanceof FieldReferenceExpression) {
            String name = ((FieldReferenceExpression) expression).getName();
            return List.of(name).equals(paths.get(name));
        }
        return !(expression instanceof NestedFieldReferenceExpression)
                && expression.getResolvedChildren().stream()
                        .allMatch(it -> namesOnlyColumns(it, paths));
    }
}
