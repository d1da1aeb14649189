package io.flussnative.flink.planner;

import io.flussnative.flink.table.NativeTableSource;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/** Makes EXPLAIN show the full cache of a look-up join. The join itself stays as it is. */
final class CachedJoins {
    private CachedJoins() {}

    static boolean anyBelow(RelNode node) {
        return cacheOf(node).isPresent()
                || node.getInputs().stream().anyMatch(CachedJoins::anyBelow);
    }

    /** The node that takes the place of {@code node}, which is itself unless it is such a join. */
    static RelNode described(RelNode node) {
        Optional<String> cache = cacheOf(node);
        if (cache.isEmpty()) {
            return node;
        }
        FoldNode described = new FoldNode(node);
        described.terms.put("cache", cache.get());
        return node instanceof StreamPhysicalLookupJoin
                ? new OfStream(described)
                : new OfBatch(described);
    }

    private static Optional<String> cacheOf(RelNode node) {
        if (node.getClass() != StreamPhysicalLookupJoin.class
                && node.getClass() != BatchPhysicalLookupJoin.class) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                        ((CommonPhysicalLookupJoin) node)
                                .temporalTable()
                                .unwrap(TableSourceTable.class))
                .flatMap(
                        it ->
                                NativeTableSource.describeCache(
                                        it.tableSource(),
                                        FlinkTypeFactory.toLogicalRowType(it.getRowType())));
    }

    private static final class OfStream extends FlinkVersionPlanner.StreamLookupJoin {
        private final FoldNode described;

        OfStream(FoldNode described) {
            super(described.node.getInput(0), (StreamPhysicalLookupJoin) described.node);
            this.described = described;
        }

        @Override
        public String getRelTypeName() {
            return described.node.getRelTypeName();
        }

        @Override
        public String getRelDetailedDescription() {
            return described.description();
        }

        @Override
        public ExecNode<?> translateToExecNode(boolean isCompiled) {
            return described.translate(this, isCompiled);
        }
    }

    private static final class OfBatch extends FlinkVersionPlanner.BatchLookupJoin {
        private final FoldNode described;

        OfBatch(FoldNode described) {
            super(described.node.getInput(0), (BatchPhysicalLookupJoin) described.node);
            this.described = described;
        }

        @Override
        public String getRelTypeName() {
            return described.node.getRelTypeName();
        }

        @Override
        public String getRelDetailedDescription() {
            return described.description();
        }

        @Override
        public ExecNode<?> translateToExecNode(boolean isCompiled) {
            return described.translate(this, isCompiled);
        }
    }
}
