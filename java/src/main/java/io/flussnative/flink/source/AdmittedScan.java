package io.flussnative.flink.source;

import io.flussnative.flink.jni.ReaderDescriptor;
import io.flussnative.flink.row.RowForm;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.NativeOptions;
import io.flussnative.flink.scan.ScanPlan;
import io.flussnative.flink.stock.StockScan;
import java.util.UUID;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** A scan that has passed the gates, and how the native reader is to read it. */
final class AdmittedScan<T> {
    final StockScan<T> stock;
    final ScanPlan plan;
    final RowForm form;
    final boolean isBatchJob;
    final LakeSplits lake;
    final SplitDescriptors splits;
    final ReaderDescriptor descriptor;

    /** A table program takes any class of {@code RowData}, where a DataStream program may not. */
    AdmittedScan(
            StockScan<T> stock,
            ScanPlan plan,
            NativeOptions options,
            JobSettings job,
            boolean isTableSource,
            SourceReaderContext context)
            throws Fallback {
        this.stock = stock;
        isBatchJob = job.isBatchJob;
        this.plan = plan.over(stock.rowType);
        form =
                isTableSource && stock.emitsRowsUnchanged() && !job.padsStrings
                        ? RowForm.fastest(this.plan, job.reusesObjects)
                        : RowForm.DESERIALIZED;
        if (!plan.keepsColumns() && form == RowForm.DESERIALIZED) {
            throw new Fallback(
                    job.padsStrings
                            ? "a nested projection is not native under 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD'"
                            : "stock changes the rows that the plan is for");
        }
        lake = new LakeSplits(stock, job.isBatchJob);
        splits = new SplitDescriptors(stock.version.batchFilter(), lake);
        descriptor =
                new ReaderDescriptor(
                        jobId(context),
                        stock.table,
                        this.plan,
                        stock.config,
                        options,
                        lake.catalogOptions());
    }

    /**
     * Only the metric group tells it in every Flink version. Without one, the reader shares
     * nothing.
     */
    private static String jobId(SourceReaderContext context) {
        return context.metricGroup()
                .getAllVariables()
                .getOrDefault("<job_id>", UUID.randomUUID().toString());
    }
}
