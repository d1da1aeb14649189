package io.flussnative.flink.planner;

import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.metadata.DelegatingMetadataRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.FlinkPhysicalRel;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalExchange;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLocalHashAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLocalSortAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalRel;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortAggregate;

/**
 * Stands in for the first aggregate of a batch job's rows, or for a shuffle or sort that may come
 * before it. It passes for that node in all but the code that it gives.
 */
final class AggregatingNode extends SingleRel
        implements BatchPhysicalRel, DelegatingMetadataRel, HeadNode {
    private static final Set<Class<?>> KINDS =
            Set.of(
                    BatchPhysicalExchange.class,
                    BatchPhysicalSort.class,
                    BatchPhysicalLocalHashAggregate.class,
                    BatchPhysicalLocalSortAggregate.class,
                    BatchPhysicalHashAggregate.class,
                    BatchPhysicalSortAggregate.class);

    private final Head head;

    private AggregatingNode(RelNode node) {
        super(node.getCluster(), node.getTraitSet(), node.getInput(0));
        head = new Head(node);
    }

    static Optional<HeadNode> of(RelNode node) {
        boolean merges =
                node instanceof BatchPhysicalGroupAggregateBase
                        && ((BatchPhysicalGroupAggregateBase) node).isMerge();
        return KINDS.contains(node.getClass()) && !merges
                ? Optional.of(new AggregatingNode(node))
                : Optional.empty();
    }

    @Override
    public Head head() {
        return head;
    }

    @Override
    public RelNode getMetadataDelegateRel() {
        return head.node;
    }

    @Override
    protected RelDataType deriveRowType() {
        return head.node.getRowType();
    }

    @Override
    public String getRelTypeName() {
        return head.node.getRelTypeName();
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return ((SingleRel) head.node).explainTerms(writer);
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        return ((FlinkPhysicalRel) head.node).translateToExecNode();
    }

    @Override
    public ExecNode<?> translateToExecNode(boolean isCompiled) {
        return head.translate(this, isCompiled);
    }
}
