package io.flussnative.flink.reader;

import static java.util.stream.Collectors.toList;

import io.flussnative.flink.metrics.NativeMetrics;
import io.flussnative.flink.reader.stock.StockResources;
import io.flussnative.flink.reader.stock.StockSplitReader;
import io.flussnative.flink.row.NestedProjection;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.fluss.flink.source.split.SourceSplitBase;

/** Stock's reader, doing a whole scan that cannot be native, with our counters around it. */
@Internal
public final class WholeScanFallback<T> implements SourceReader<T, SourceSplitBase> {
    private final SourceReader<T, SourceSplitBase> stock;
    private final NativeMetrics metrics;
    @Nullable private final NestedProjection nested;

    public WholeScanFallback(
            SourceReader<T, SourceSplitBase> stock,
            SourceReaderMetricGroup group,
            @Nullable NestedProjection nested) {
        this.stock = stock;
        this.nested = nested;
        this.metrics = new NativeMetrics(group, group.getIOMetricGroup().getNumRecordsInCounter());
        metrics.fallbacks.inc();
    }

    @Override
    public void addSplits(List<SourceSplitBase> splits) {
        metrics.fallbackSplits.inc(splits.size());
        stock.addSplits(
                splits.stream().filter(it -> !StockSplitReader.isEmpty(it)).collect(toList()));
    }

    @Override
    public void start() {
        stock.start();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
        return stock.pollNext(FlattenedOutput.around(output, nested));
    }

    @Override
    public List<SourceSplitBase> snapshotState(long checkpointId) {
        return stock.snapshotState(checkpointId);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        stock.notifyCheckpointComplete(checkpointId);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return stock.isAvailable();
    }

    @Override
    public void notifyNoMoreSplits() {
        stock.notifyNoMoreSplits();
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        stock.handleSourceEvents(event);
    }

    @Override
    public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
        stock.pauseOrResumeSplits(toPause, toResume);
    }

    @Override
    public void close() throws IOException {
        StockResources.closeAll(stock);
    }
}
