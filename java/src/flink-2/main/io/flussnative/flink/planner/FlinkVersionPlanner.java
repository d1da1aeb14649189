package io.flussnative.flink.planner;

import io.flussnative.flink.scan.Fallback;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.abilities.source.WatermarkPushDownSpec;
import org.apache.flink.table.types.logical.RowType;

/** What is particular to the planner of Flink 2. */
final class FlinkVersionPlanner {
    private FlinkVersionPlanner() {}

    /** The same strategy for other rows, in which the watermark is ready. */
    static WatermarkPushDownSpec moved(
            WatermarkPushDownSpec pushed, RexNode watermark, RowType rows) throws Fallback {
        throw new Fallback("a watermark inside the source is not folded on Flink 2");
    }
}
