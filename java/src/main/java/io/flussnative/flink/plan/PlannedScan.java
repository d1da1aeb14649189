package io.flussnative.flink.plan;

import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.row.NestedProjection;
import java.io.Serializable;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;

/** What is known of a scan where the job is planned, and not on the TaskManagers. */
@Internal
public final class PlannedScan implements Serializable {
    private static final long serialVersionUID = 1L;

    final NativeOptions options;

    /** Such a job takes no checkpoints, so the order of its rows is free. */
    public final boolean isBatchJob;

    /** Only a guess: if it is wrong, Flink copies each row. Batch SQL always reuses objects. */
    public final boolean reusesObjects;

    @Nullable public final NestedProjection nested;

    /** Rows that do not meet it may be dropped, as Flink would drop them. */
    public final Condition filter;

    /** The column that the source's own watermark follows, if the filter must mind one. */
    @Nullable public final String eventTime;

    public PlannedScan(NativeOptions options, ReadableConfig job) {
        this.options = options;
        isBatchJob = job.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
        reusesObjects = isBatchJob || job.get(PipelineOptions.OBJECT_REUSE);
        nested = null;
        filter = Condition.TRUE;
        eventTime = null;
    }

    PlannedScan(
            PlannedScan plain,
            @Nullable NestedProjection nested,
            Condition filter,
            @Nullable String eventTime) {
        this.options = plain.options;
        this.isBatchJob = plain.isBatchJob;
        this.reusesObjects = plain.reusesObjects;
        this.nested = nested;
        this.filter = filter;
        this.eventTime = eventTime;
    }
}
