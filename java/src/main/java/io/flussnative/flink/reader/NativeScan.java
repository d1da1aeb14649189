package io.flussnative.flink.reader;

import io.flussnative.flink.adapter.StockScan;
import io.flussnative.flink.bridge.Descriptors;
import io.flussnative.flink.lake.LakeScan;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.plan.PlannedScan;
import io.flussnative.flink.row.FieldPaths;
import io.flussnative.flink.row.NestedProjection;
import io.flussnative.flink.row.RowForm;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.types.RowType;

/** How the native reader is to read a scan that has been admitted. */
@Internal
public final class NativeScan<T> {
    final StockScan<T> stock;
    @Nullable final NestedProjection nested;
    final RowType output;
    final RowForm form;
    final LakeScan lake;

    /** It holds credentials, and must not be logged or stored. */
    final byte[] descriptor;

    /** Table programs see any {@code RowData} alike, where DataStream programs may not. */
    public NativeScan(
            StockScan<T> stock, NativeOptions options, PlannedScan plan, boolean isTableSource)
            throws Fallback {
        this.stock = stock;
        nested = plan.nested;
        output =
                nested == null
                        ? stock.rowType
                        : FieldPaths.flattened(stock.rowType, nested.namedPaths());
        form =
                isTableSource && stock.emitsRowsUnchanged() && !plan.padsStrings
                        ? RowForm.fastest(output, plan.reusesObjects)
                        : RowForm.DESERIALIZED;
        if (nested != null && form == RowForm.DESERIALIZED) {
            throw new Fallback(
                    plan.padsStrings
                            ? "a nested projection is not native under 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD'"
                            : "stock changes the rows that a nested projection is of");
        }
        lake = new LakeScan(stock, plan.isBatchJob);
        descriptor = Descriptors.scan(stock, options, plan, lake);
    }
}
