package io.flussnative.flink.stock;

import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;

/** Where stock's split reader reports, when it works inside one of our readers. */
@Internal
public interface StockMetrics {
    SourceReaderMetricGroup group();

    void reportFetchLag(long millis);

    void setStockPendingRecords(LongSupplier pendingRecords);
}
