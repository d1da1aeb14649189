package io.flussnative.flink.plan;

import org.apache.flink.annotation.Internal;
import io.flussnative.flink.options.NativeOptions;
import org.apache.flink.configuration.ReadableConfig;
import java.io.Serializable;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;

/** What is known of a scan where the job is planned, and not on the TaskManagers. */
@Internal
public final class PlannedScan implements Serializable {
    private static final long serialVersionUID = 1L;

    final NativeOptions options;

    /** Such a job takes no checkpoints, so the order of its rows is free. */
    final boolean isBatchJob;

    /** Only a guess, which decides speed and never results. Batch SQL always reuses objects. */
    final boolean reusesObjects;

    public PlannedScan(NativeOptions options, ReadableConfig job) {
        this.options = options;
        isBatchJob = job.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
        reusesObjects = isBatchJob || job.get(PipelineOptions.OBJECT_REUSE);
    }
}
