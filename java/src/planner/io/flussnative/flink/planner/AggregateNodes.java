package io.flussnative.flink.planner;

import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLocalHashAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLocalSortAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;

/**
 * Like {@link HeadNodes}, for the first phase of a batch job's aggregate, and for the sort that may
 * come before it.
 */
final class AggregateNodes {
    private AggregateNodes() {}

    static Optional<HeadNode> of(RelNode node) {
        if (node.getClass() == BatchPhysicalLocalHashAggregate.class) {
            return Optional.of(new ByHash((BatchPhysicalLocalHashAggregate) node));
        } else if (node.getClass() == BatchPhysicalLocalSortAggregate.class) {
            return Optional.of(new BySort((BatchPhysicalLocalSortAggregate) node));
        } else if (node.getClass() == BatchPhysicalSort.class) {
            return Optional.of(new Sort((BatchPhysicalSort) node));
        }
        return Optional.empty();
    }

    private static final class ByHash extends BatchPhysicalLocalHashAggregate implements HeadNode {
        private final Head head;

        ByHash(BatchPhysicalLocalHashAggregate node) {
            super(
                    node.getCluster(),
                    node.getTraitSet(),
                    node.getInput(),
                    node.getRowType(),
                    node.getInput().getRowType(),
                    node.grouping(),
                    node.auxGrouping(),
                    node.supportAdaptiveLocalHashAgg(),
                    node.getAggCallToAggFunction());
            head = new Head(node);
        }

        @Override
        public Head head() {
            return head;
        }

        @Override
        public String getRelTypeName() {
            return head.node.getRelTypeName();
        }

        @Override
        public ExecNode<?> translateToExecNode(boolean isCompiled) {
            return head.translate(this, isCompiled);
        }
    }

    private static final class BySort extends BatchPhysicalLocalSortAggregate implements HeadNode {
        private final Head head;

        BySort(BatchPhysicalLocalSortAggregate node) {
            super(
                    node.getCluster(),
                    node.getTraitSet(),
                    node.getInput(),
                    node.getRowType(),
                    node.getInput().getRowType(),
                    node.grouping(),
                    node.auxGrouping(),
                    node.getAggCallToAggFunction());
            head = new Head(node);
        }

        @Override
        public Head head() {
            return head;
        }

        @Override
        public String getRelTypeName() {
            return head.node.getRelTypeName();
        }

        @Override
        public ExecNode<?> translateToExecNode(boolean isCompiled) {
            return head.translate(this, isCompiled);
        }
    }

    private static final class Sort extends BatchPhysicalSort implements HeadNode {
        private final Head head;

        Sort(BatchPhysicalSort node) {
            super(node.getCluster(), node.getTraitSet(), node.getInput(), node.getCollation());
            head = new Head(node);
        }

        @Override
        public Head head() {
            return head;
        }

        @Override
        public String getRelTypeName() {
            return head.node.getRelTypeName();
        }

        @Override
        public ExecNode<?> translateToExecNode(boolean isCompiled) {
            return head.translate(this, isCompiled);
        }
    }
}
