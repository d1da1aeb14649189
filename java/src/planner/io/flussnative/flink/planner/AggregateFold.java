package io.flussnative.flink.planner;

import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.GeneratedFold;
import io.flussnative.flink.scan.ScanPlan;
import io.flussnative.flink.table.FoldTarget;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.rel.core.Calc;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.flink.utils.FlinkConversions;

/**
 * A fold that reaches into the first aggregate of a batch job.
 *
 * <p>The scan gives partial results, and the aggregate's operator merges them. Each may stand for
 * any number of the table's rows: Rust combines many, and stock code gives each by itself.
 */
final class AggregateFold {
    private final Head scan;
    private final List<Head> calcs = new ArrayList<>();

    /** The aggregate, and any shuffle and sort before it, each with the rows that it takes. */
    private final Map<Head, Origin> merging = new IdentityHashMap<>();

    private final Head last;
    private Origin rows;

    /** Whether an aggregate takes the node's rows, perhaps through Calcs, a shuffle and a sort. */
    static boolean leadsToAggregate(Head node) {
        return node.node instanceof BatchPhysicalGroupAggregateBase
                || node.users.stream().anyMatch(AggregateFold::leadsToAggregate)
                || node.aggregating.stream().anyMatch(AggregateFold::leadsToAggregate);
    }

    /** For a scan that {@link #leadsToAggregate}. */
    AggregateFold(Head scan) throws Fallback {
        this.scan = scan;
        rows = Origin.of(scan.node);
        Head next = onlyUserOf(scan);
        for (; !(next.node instanceof BatchPhysicalGroupAggregateBase); next = onlyUserOf(next)) {
            if (next.node instanceof Calc) {
                calcs.add(next);
                rows = rows.after((Calc) next.node);
            } else {
                merging.put(next, rows);
            }
        }
        last = next;
        merging.put(last, rows);
    }

    private static Head onlyUserOf(Head node) throws Fallback {
        if (node.users.size() + node.wholeUses > 1) {
            throw new Fallback("the aggregate shares its rows with other operators");
        }
        return (node.users.isEmpty() ? node.aggregating : node.users).get(0);
    }

    /** Changes no node until nothing can fail any more. */
    void apply(FoldTarget target) throws Fallback {
        BatchPhysicalGroupAggregateBase aggregate = (BatchPhysicalGroupAggregateBase) last.node;
        Partials partials = new Partials(aggregate, rows);
        ScanPlan plan = plan(partials);
        ScanTableSource source = target.folded(plan, partials.type(), null);
        FoldedNodes nodes = new FoldedNodes(scan.node, partials.type());
        Map<Head, Function<String, ExecNode<?>>> folded = new IdentityHashMap<>();
        MergingNodes mergers = new MergingNodes(aggregate, partials);
        for (Head node : merging.keySet()) {
            folded.put(node, mergers.of(node, merging.get(node)));
        }
        folded.forEach((head, code) -> head.folded = code);
        scan.folded = nodes.scan(scan.node.getTable().unwrap(TableSourceTable.class), source);
        for (Head calc : calcs) {
            calc.folded = nodes.passing(calc.node, Optional.empty());
            calc.prefix = "Folded";
        }
        last.prefix = "Folded";
        scan.terms.put(
                "folded",
                Fold.fieldsOf(plan)
                        + (rows.conditions.isEmpty() ? "" : ", filter")
                        + ", aggregate");
    }

    private ScanPlan plan(Partials partials) throws Fallback {
        Translator translator = new Translator(scan.rowType());
        // A column that nothing uses could still throw.
        translator.values(rows.columns);
        RowType output =
                RowType.of(
                        partials.columns.stream()
                                .map(Translator::typeOf)
                                .toArray(LogicalType[]::new));
        return ScanPlan.folded(
                        FlinkConversions.toFlussRowType(scan.rowType()),
                        Expr.allOf(translator.values(rows.conditions)),
                        translator.values(partials.columns),
                        new GeneratedFold(
                                GeneratedFold.Shape.FLAT,
                                List.of(
                                        Code.function(
                                                scan, rows.conditions, partials.columns, output))))
                .withAggregate(partials.roles);
    }
}
