package io.flussnative.flink.planner;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.plan.Expr;
import io.flussnative.flink.plan.ScanPlan;
import io.flussnative.flink.row.GeneratedFold;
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
    private final FoldNode scan;
    private final Translator translator;
    private final List<FoldNode> calcs = new ArrayList<>();

    /** The aggregate, and any shuffle and sort before it, each with the rows that it takes. */
    private final Map<FoldNode, Lineage> merging = new IdentityHashMap<>();

    private final FoldNode last;
    private Lineage rows;

    /** Whether an aggregate takes the node's rows, perhaps through Calcs, a shuffle and a sort. */
    static boolean leadsToAggregate(FoldNode node) {
        return node.node instanceof BatchPhysicalGroupAggregateBase
                || node.users.stream().anyMatch(AggregateFold::leadsToAggregate)
                || node.aggregating.stream().anyMatch(AggregateFold::leadsToAggregate);
    }

    /** For a scan that {@link #leadsToAggregate}. */
    AggregateFold(FoldNode scan) throws Fallback {
        this.scan = scan;
        translator = new Translator(scan);
        rows = Lineage.of(scan.node);
        FoldNode next = onlyUserOf(scan);
        for (; !(next.node instanceof BatchPhysicalGroupAggregateBase); next = onlyUserOf(next)) {
            if (next.node instanceof Calc) {
                calcs.add(next);
                rows = rows.after((Calc) next.node, translator);
            } else {
                merging.put(next, rows);
            }
        }
        last = next;
        merging.put(last, rows);
    }

    private static FoldNode onlyUserOf(FoldNode node) throws Fallback {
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
        ScanTableSource source =
                target.folded(plan, translator.compiled(code(partials)), partials.type(), null);
        FoldedNodes nodes = new FoldedNodes(scan.node, partials.type());
        Map<FoldNode, Function<String, ExecNode<?>>> folded = new IdentityHashMap<>();
        MergingNodes mergers = new MergingNodes(aggregate, partials);
        for (FoldNode node : merging.keySet()) {
            folded.put(node, mergers.of(node, merging.get(node)));
        }
        folded.forEach((foldNode, code) -> foldNode.folded = code);
        scan.folded = nodes.scan(scan.node.getTable().unwrap(TableSourceTable.class), source);
        for (FoldNode calc : calcs) {
            calc.folded = nodes.passing(calc.node, Optional.empty());
            calc.prefix = "Folded";
        }
        last.prefix = "Folded";
        scan.terms.put(
                "folded",
                Fold.fieldsOf(plan) + (rows.isFiltered ? ", filter" : "") + ", aggregate");
    }

    private ScanPlan plan(Partials partials) throws Fallback {
        List<Expr> columns = translator.values(partials.columns);
        // Flink's aggregate skips such a null, but the code for a partial result would trust the
        // type.
        if (columns.stream().anyMatch(it -> it.calls(CallSite.NOT_NULL))) {
            throw new Fallback("a value of the aggregate can be null though its type is NOT NULL");
        }
        return ScanPlan.folded(
                        FlinkConversions.toFlussRowType(scan.rowType()),
                        translator.filter(rows.conditions),
                        columns,
                        ScanPlan.Shape.FLAT)
                .withAggregate(partials.roles);
    }

    private GeneratedFold code(Partials partials) {
        RowType output =
                RowType.of(partials.columns.stream().map(Types::of).toArray(LogicalType[]::new));
        return new GeneratedFold(
                List.of(FoldCode.function(scan, rows.conditions, partials.columns, output, false)));
    }
}
