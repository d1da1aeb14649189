package io.flussnative.flink.stock;

import io.flussnative.flink.scan.Fallback;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.streaming.api.operators.SourceOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flink gives a source's reader no accumulators, but its context is an inner class of the operator.
 */
@Internal
public final class TaskAccumulators {
    private static final Logger LOG = LoggerFactory.getLogger(TaskAccumulators.class);

    private TaskAccumulators() {}

    /** Does nothing under another context, such as that of a source that wraps ours. */
    public static void add(SourceReaderContext context, Map<String, Long> counts) {
        try {
            SourceOperator<?, ?> operator =
                    StockFields.read(context, "this$0", SourceOperator.class);
            RuntimeContext task = operator.getRuntimeContext();
            counts.forEach((name, count) -> task.getLongCounter(name).add(count));
        } catch (Fallback unknownContext) {
            LOG.debug("A {} leads to no accumulators", context.getClass().getName());
        }
    }
}
