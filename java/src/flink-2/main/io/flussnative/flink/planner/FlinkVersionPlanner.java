package io.flussnative.flink.planner;

import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.abilities.source.WatermarkPushDownSpec;
import org.apache.flink.table.types.logical.RowType;

/** What is particular to the planner of Flink 2. */
final class FlinkVersionPlanner {
    private FlinkVersionPlanner() {}

    /** The same strategy for other rows, in which the watermark is ready. */
    static WatermarkPushDownSpec moved(
            WatermarkPushDownSpec pushed, RexNode watermark, RowType rows) {
        // The second expression is the row's time, which the strategy never evaluates.
        return pushed.copy(watermark, null, rows);
    }
}
