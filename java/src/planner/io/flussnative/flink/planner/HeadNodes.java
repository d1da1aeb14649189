package io.flussnative.flink.planner;

import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.TableScan;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalDropUpdateBefore;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMiniBatchAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWatermarkAssigner;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/**
 * Subclasses of the nodes that a fold can change. Each keeps its row type and its expressions,
 * since later nodes derive their keys, and so the layout of their state, from those.
 */
final class HeadNodes {
    private HeadNodes() {}

    static Optional<HeadNode> scan(RelNode node) {
        if (node.getClass() == StreamPhysicalTableSourceScan.class) {
            return Optional.of(new StreamScan((StreamPhysicalTableSourceScan) node));
        } else if (node.getClass() == BatchPhysicalTableSourceScan.class) {
            return Optional.of(new BatchScan((TableScan) node));
        }
        return Optional.empty();
    }

    static Optional<HeadNode> after(RelNode input, RelNode node) {
        if (node.getClass() == StreamPhysicalCalc.class) {
            return Optional.of(new StreamCalc(input, (Calc) node));
        } else if (node.getClass() == BatchPhysicalCalc.class) {
            return Optional.of(new BatchCalc(input, (Calc) node));
        } else if (node.getClass() == StreamPhysicalWatermarkAssigner.class) {
            return Optional.of(new Assigner(input, (WatermarkAssigner) node));
        } else if (node.getClass() == StreamPhysicalMiniBatchAssigner.class) {
            return Optional.of(new MiniBatches(input, node));
        } else if (node.getClass() == StreamPhysicalDropUpdateBefore.class) {
            return Optional.of(new DropUpdateBefore(input, node));
        }
        return Optional.empty();
    }

    private static final class StreamScan extends StreamPhysicalTableSourceScan
            implements HeadNode {
        private final Head head;

        StreamScan(StreamPhysicalTableSourceScan node) {
            super(
                    node.getCluster(),
                    node.getTraitSet(),
                    node.getHints(),
                    node.getTable().unwrap(TableSourceTable.class),
                    node.eventTimeSnapshotRequired());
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
        public String getRelDetailedDescription() {
            return head.description();
        }

        @Override
        public ExecNode<?> translateToExecNode(boolean isCompiled) {
            return head.translate(this, isCompiled);
        }
    }

    private static final class BatchScan extends BatchPhysicalTableSourceScan implements HeadNode {
        private final Head head;

        BatchScan(TableScan node) {
            super(
                    node.getCluster(),
                    node.getTraitSet(),
                    node.getHints(),
                    node.getTable().unwrap(TableSourceTable.class));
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
        public String getRelDetailedDescription() {
            return head.description();
        }

        @Override
        public ExecNode<?> translateToExecNode(boolean isCompiled) {
            return head.translate(this, isCompiled);
        }
    }

    private static final class StreamCalc extends StreamPhysicalCalc implements HeadNode {
        private final Head head;

        StreamCalc(RelNode input, Calc node) {
            super(
                    node.getCluster(),
                    node.getTraitSet(),
                    input,
                    node.getProgram(),
                    node.getRowType());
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

    private static final class BatchCalc extends BatchPhysicalCalc implements HeadNode {
        private final Head head;

        BatchCalc(RelNode input, Calc node) {
            super(
                    node.getCluster(),
                    node.getTraitSet(),
                    input,
                    node.getProgram(),
                    node.getRowType());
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

    private static final class Assigner extends StreamPhysicalWatermarkAssigner
            implements HeadNode {
        private final Head head;

        Assigner(RelNode input, WatermarkAssigner node) {
            super(
                    node.getCluster(),
                    node.getTraitSet(),
                    input,
                    node.hints(),
                    node.rowtimeFieldIndex(),
                    node.watermarkExpr());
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

    private static final class MiniBatches extends StreamPhysicalMiniBatchAssigner
            implements HeadNode {
        private final Head head;

        MiniBatches(RelNode input, RelNode node) {
            super(node.getCluster(), node.getTraitSet(), input);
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

    private static final class DropUpdateBefore extends StreamPhysicalDropUpdateBefore
            implements HeadNode {
        private final Head head;

        DropUpdateBefore(RelNode input, RelNode node) {
            super(node.getCluster(), node.getTraitSet(), input);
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
