package io.flussnative.flink.planner;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelShuttle;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.metadata.DelegatingMetadataRel;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;

/**
 * A node at the top of a block that changes nothing. It is gone before the plan is shown or run.
 */
final class Marker extends SingleRel implements StreamPhysicalRel, DelegatingMetadataRel {
    private final Planning planning;

    Marker(Planning planning, RelNode top) {
        super(top.getCluster(), top.getTraitSet(), top);
        this.planning = planning;
    }

    /** A new marker makes Flink copy the sink above, as a new input would. */
    Marker over(RelNode top) {
        return top == getInput() ? this : new Marker(planning, top);
    }

    @Override
    public RelNode accept(RelShuttle pass) {
        return planning.visit(this, pass);
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return over(sole(inputs));
    }

    /** A sink remembers the input that it was made with, and later asks for its keys. */
    @Override
    public RelNode getMetadataDelegateRel() {
        return getInput();
    }

    /** Flink does not look for shared nodes below a node that equals another. */
    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return super.explainTerms(writer).item("id", getId());
    }

    @Override
    public boolean requireWatermark() {
        return false;
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        throw new IllegalStateException(
                "This version of Flink's planner is not known. Set 'scan.native.fold' to 'false'.");
    }
}
