package io.flussnative.flink.reader;

import io.flussnative.flink.bridge.Descriptors;
import io.flussnative.flink.options.Fallback;
import org.apache.flink.annotation.Internal;
import io.flussnative.flink.lake.LakeScan;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.row.RowForm;
import io.flussnative.flink.adapter.StockScan;

/** How the native reader is to read a scan that has been admitted. */
@Internal
public final class NativeScan<T> {
    final StockScan<T> stock;
    final RowForm form;
    final LakeScan lake;

    /** It holds credentials, and must not be logged or stored. */
    final byte[] descriptor;

    public NativeScan(StockScan<T> stock, NativeOptions options, RowForm form, boolean isBatchJob) throws Fallback {
        this.stock = stock;
        this.form = form;
        this.lake = new LakeScan(stock, isBatchJob);
        this.descriptor = Descriptors.scan(stock, options, lake);
    }
}
