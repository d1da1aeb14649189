package io.flussnative.flink.planner;

import static java.util.stream.Collectors.toList;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.table.FoldTarget;
import io.flussnative.flink.table.NativeTableSource;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/**
 * The graph of a job's physical nodes after Flink's last pass, when all users of each scan are
 * known.
 */
final class PhysicalGraph {
    private final Map<RelNode, RelNode> adopted = new IdentityHashMap<>();
    private final List<FoldNode> scans = new ArrayList<>();

    static Stream<FoldTarget> ourScansBelow(RelNode node) {
        return Stream.concat(
                targetOf(node).stream(),
                node.getInputs().stream().flatMap(PhysicalGraph::ourScansBelow));
    }

    private static Optional<FoldTarget> targetOf(RelNode node) {
        return Optional.ofNullable(
                        node instanceof TableScan
                                ? node.getTable().unwrap(TableSourceTable.class)
                                : null)
                .flatMap(table -> NativeTableSource.asFoldTarget(table.tableSource()));
    }

    /** Returns the node that takes the place of {@code top}, which feeds a sink. */
    RelNode add(RelNode top) {
        RelNode node = adopt(top);
        FoldNode.of(node).ifPresent(it -> it.wholeUses++);
        return node;
    }

    /** Swaps our scans, and the nodes after them that a fold can change, for subclasses. */
    private RelNode adopt(RelNode node) {
        if (adopted.containsKey(node)) {
            return adopted.get(node);
        }
        List<RelNode> inputs = node.getInputs().stream().map(this::adopt).collect(toList());
        Optional<FoldNode> before =
                inputs.size() == 1
                        ? FoldNode.of(inputs.get(0))
                                .filter(it -> !(it.node instanceof BatchPhysicalGroupAggregateBase))
                        : Optional.empty();
        Optional<FoldableRel> ours =
                before.isPresent()
                        ? FoldableRels.after(inputs.get(0), node)
                        : targetOf(node).flatMap(unused -> FoldableRels.scan(node));
        if (ours.isPresent()) {
            before.map(it -> it.users).orElse(scans).add(ours.get().foldNode());
        } else {
            for (int i = 0; i < inputs.size(); i++) {
                FoldNode.of(inputs.get(i)).ifPresent(it -> it.wholeUses++);
                if (inputs.get(i) != node.getInput(i)) {
                    node.replaceInput(i, inputs.get(i));
                }
            }
            ours = before.flatMap(unused -> AggregatingNode.of(node));
            ours.ifPresent(it -> before.get().aggregating.add(it.foldNode()));
        }
        adopted.put(node, ours.isPresent() ? ours.get() : CachedJoins.described(node));
        return adopted.get(node);
    }

    void fold() {
        scans.forEach(scan -> fold(scan, targetOf(scan.node).orElseThrow()));
    }

    private static void fold(FoldNode scan, FoldTarget target) {
        try {
            target.checkNative(scan.rowType());
            scan.terms.put("reader", "native");
            target.lakeRefusal().ifPresent(it -> scan.terms.put("lakeReader", "stock: " + it));
        } catch (Fallback fallback) {
            scan.terms.put("reader", "stock: " + fallback.reason());
            target.log(scan.terms, null);
            return;
        }
        Throwable cause = null;
        try {
            target.checkFoldable();
            foldFurthest(scan, target);
        } catch (Fallback fallback) {
            scan.noteLimit(fallback.reason());
        } catch (RuntimeException | LinkageError | AssertionError e) {
            // The message is left out, because it may quote the query's literals or the table's
            // options.
            scan.noteLimit("the planner has thrown " + e.getClass().getName());
            cause = e;
        }
        target.log(scan.terms, cause);
    }

    private static void foldFurthest(FoldNode scan, FoldTarget target) throws Fallback {
        Optional<String> limit = Optional.empty();
        try {
            if (AggregateFold.leadsToAggregate(scan)) {
                new AggregateFold(scan).apply(target);
                return;
            }
        } catch (Fallback fallback) {
            limit = Optional.of(fallback.reason());
        }
        try {
            new Fold(scan, target).apply();
        } finally {
            limit.ifPresent(scan::noteLimit);
        }
    }
}
