package io.flussnative.flink.planner;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelShuttle;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.metadata.DelegatingMetadataRel;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.FlinkPhysicalRel;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalRel;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;

/**
 * A node at the top of a block that changes nothing. It is gone before the plan is shown or run.
 */
abstract class Marker extends SingleRel implements FlinkPhysicalRel, DelegatingMetadataRel {
    private final Planning planning;

    /** Flink asks every node of a stream for traits that no node of a batch has. */
    static Marker of(Planning planning, RelNode top) {
        return top instanceof StreamPhysicalRel
                ? new OfStream(planning, top)
                : new OfBatch(planning, top);
    }

    private Marker(Planning planning, RelNode top) {
        super(top.getCluster(), top.getTraitSet(), top);
        this.planning = planning;
    }

    /** A new marker makes Flink copy the sink above, as a new input would. */
    Marker over(RelNode top) {
        return top == getInput() ? this : of(planning, top);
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
    public ExecNode<?> translateToExecNode() {
        throw new IllegalStateException(
                "This version of Flink's planner is not known. Set 'scan.native.fold' to 'false'.");
    }

    private static final class OfStream extends Marker implements StreamPhysicalRel {
        OfStream(Planning planning, RelNode top) {
            super(planning, top);
        }

        @Override
        public boolean requireWatermark() {
            return false;
        }
    }

    private static final class OfBatch extends Marker implements BatchPhysicalRel {
        OfBatch(Planning planning, RelNode top) {
            super(planning, top);
        }
    }
}
