package io.flussnative.flink.planner;

import static java.util.stream.Collectors.toList;

import io.flussnative.flink.table.FoldTarget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelShuttle;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.planner.plan.nodes.calcite.LegacySink;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeContext;
import org.apache.flink.table.planner.plan.reuse.SubplanReuser;

/**
 * Follows the planning of one job to the point where its operators are final.
 *
 * <p>An optimizer program sees one block of the job at a time. Flink joins the blocks afterwards,
 * and lets equal parts share their nodes, in passes that have no hook. So the top of each block
 * gets a {@link Marker}, which those passes visit.
 */
final class OptimizerPasses {
    /** Flink's first pass, which puts each block in the place of the scan that stood for it. */
    static final String FIRST_PASS =
            "org.apache.flink.table.planner.plan.optimize.CommonSubGraphBasedOptimizer$ExpandShuttle$1";

    private final PhysicalGraph graph = new PhysicalGraph();
    private boolean hasOurTable;
    private boolean isInsideABlock;
    private int tops;
    private int finalTops;

    boolean isPastOptimizing() {
        return tops > 0;
    }

    RelNode mark(RelNode root, FlinkOptimizeContext context) {
        boolean isSink = root instanceof Sink || root instanceof LegacySink;
        RelNode top = isSink ? root.getInput(0) : root;
        // A user's program may be built around ours.
        if (top instanceof Marker) {
            return root;
        }
        List<FoldTarget> scans = PhysicalGraph.ourScansBelow(top).collect(toList());
        hasOurTable |= !scans.isEmpty() || CachedJoins.anyBelow(top);
        Optional<String> obstacle = obstacleIn(context.getTableConfig());
        obstacle.ifPresent(
                reason -> scans.forEach(it -> it.log(Map.of("notFolded", reason), null)));
        // In a stream, only the block at the top converts its time attributes.
        if (obstacle.isPresent() || !context.needFinalTimeIndicatorConversion()) {
            return root;
        }
        Marker marker = Marker.of(this, top);
        return isSink ? root.copy(root.getTraitSet(), List.of(marker)) : marker;
    }

    /**
     * The first takes away the last pass, and the second adds one that fails on a node that it does
     * not know.
     */
    private static Optional<String> obstacleIn(TableConfig settings) {
        if (!settings.get(OptimizerConfigOptions.TABLE_OPTIMIZER_REUSE_SUB_PLAN_ENABLED)) {
            return Optional.of("'table.optimizer.reuse-sub-plan-enabled' is off");
        }
        return settings.get(OptimizerConfigOptions.TABLE_OPTIMIZER_NONDETERMINISTIC_UPDATE_STRATEGY)
                        == OptimizerConfigOptions.NonDeterministicUpdateStrategy.IGNORE
                ? Optional.empty()
                : Optional.of(
                        "'table.optimizer.non-deterministic-update.strategy' is not 'IGNORE'");
    }

    /** What takes the marker's place after {@code pass}. */
    RelNode visit(Marker marker, RelShuttle pass) {
        if (pass.getClass().getName().equals(FIRST_PASS)) {
            return expand(marker, pass);
        }
        RelNode top = marker.getInput().accept(pass);
        if (!(pass instanceof SubplanReuser.SubplanReuseShuttle)) {
            return marker.over(top);
        }
        RelNode adopted = graph.add(top);
        if (++finalTops == tops) {
            graph.fold();
        }
        return adopted;
    }

    private RelNode expand(Marker marker, RelShuttle pass) {
        if (isInsideABlock) {
            return marker.getInput().accept(pass);
        }
        tops++;
        isInsideABlock = true;
        RelNode top = marker.getInput().accept(pass);
        isInsideABlock = false;
        return hasOurTable ? marker.over(top) : top;
    }
}
