package io.flussnative.flink.planner;

import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.abilities.source.WatermarkPushDownSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalLookupJoin;
import org.apache.flink.table.types.logical.RowType;

/** What is particular to the planner of Flink 1.20. */
final class FlinkVersionPlanner {
    private FlinkVersionPlanner() {}

    /** The same strategy for other rows, in which the watermark is ready. */
    static WatermarkPushDownSpec moved(
            WatermarkPushDownSpec pushed, RexNode watermark, RowType rows) {
        return pushed.copy(watermark, rows);
    }

    /** A copy of a look-up join with another input, for a subclass to describe. */
    static class StreamLookupJoin extends StreamPhysicalLookupJoin {
        StreamLookupJoin(RelNode input, StreamPhysicalLookupJoin join) {
            super(
                    join.getCluster(),
                    join.getTraitSet(),
                    input,
                    join.temporalTable(),
                    join.calcOnTemporalTable(),
                    join.joinInfo(),
                    join.joinType(),
                    join.lookupHint(),
                    join.upsertMaterialize());
        }
    }

    /** The same in a batch job. */
    static class BatchLookupJoin extends BatchPhysicalLookupJoin {
        BatchLookupJoin(RelNode input, BatchPhysicalLookupJoin join) {
            super(
                    join.getCluster(),
                    join.getTraitSet(),
                    input,
                    join.temporalTable(),
                    join.calcOnTemporalTable(),
                    join.joinInfo(),
                    join.joinType());
        }
    }
}
