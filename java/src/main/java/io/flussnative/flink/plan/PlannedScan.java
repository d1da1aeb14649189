package io.flussnative.flink.plan;

import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.row.NestedProjection;
import java.io.Serializable;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;

/** What is known of a scan where the job is planned, and not on the TaskManagers. */
@Internal
public final class PlannedScan implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Not Flink's own constant, as a DataStream program need not have the Table API. */
    private static final ConfigOption<String> LENGTH_ENFORCER =
            ConfigOptions.key("table.exec.sink.type-length-enforcer").stringType().noDefaultValue();

    final NativeOptions options;
    final StockFaults stockFaults;

    /** Such a job takes no checkpoints, so the order of its rows is free. */
    public final boolean isBatchJob;

    /** Only a guess: if it is wrong, Flink copies each row. Batch SQL always reuses objects. */
    public final boolean reusesObjects;

    /**
     * Flink pads a string as if it started its memory segment, which holds only for the strings of
     * generic rows.
     */
    public final boolean padsStrings;

    @Nullable public final NestedProjection nested;

    /** Rows that do not meet it may be dropped, as Flink would drop them. */
    public final Condition filter;

    /** The column that the source's own watermark follows, if the filter must mind one. */
    @Nullable public final String eventTime;

    public PlannedScan(NativeOptions options, ReadableConfig job) {
        this(options, job, StockFaults.UNKNOWN);
    }

    PlannedScan(NativeOptions options, ReadableConfig job, StockFaults stockFaults) {
        this.options = options;
        this.stockFaults = stockFaults;
        isBatchJob = isBatch(job);
        reusesObjects = isBatchJob || job.get(PipelineOptions.OBJECT_REUSE);
        padsStrings = "TRIM_PAD".equalsIgnoreCase(job.get(LENGTH_ENFORCER));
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
        this.stockFaults = plain.stockFaults;
        this.isBatchJob = plain.isBatchJob;
        this.reusesObjects = plain.reusesObjects;
        this.padsStrings = plain.padsStrings;
        this.nested = nested;
        this.filter = filter;
        this.eventTime = eventTime;
    }

    static boolean isBatch(ReadableConfig job) {
        return job.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    }
}
