package io.flussnative.flink.reader;

import io.flussnative.flink.adapter.StockScan;
import io.flussnative.flink.bridge.NativeReader;
import io.flussnative.flink.metrics.ReaderMetrics;
import io.flussnative.flink.reader.stock.StockFetcher;
import io.flussnative.flink.reader.stock.StockHistoryReader;
import io.flussnative.flink.reader.stock.StockReader;
import io.flussnative.flink.reader.stock.StockSplitReader;
import io.flussnative.flink.row.ArrowRow;
import io.flussnative.flink.row.BinaryRows;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.flink.source.deserializer.DeserializerInitContextImpl;
import org.apache.fluss.flink.source.emitter.FlinkRecordEmitter;
import org.apache.fluss.flink.utils.FlinkConnectorOptionsUtils;

/** Builds the three places that a reader's rows come from. */
final class Feeds<T> {
    private final SourceReaderContext context;
    private final StockScan<T> scan;
    private final ReaderMetrics metrics;
    private final Availability availability;
    private final FlinkRecordEmitter<T> emitter;

    Feeds(
            SourceReaderContext context,
            StockScan<T> scan,
            ReaderMetrics metrics,
            Availability availability)
            throws Exception {
        this.context = context;
        this.scan = scan;
        this.metrics = metrics;
        this.availability = availability;
        scan.deserializer.open(
                new DeserializerInitContextImpl(
                        context.metricGroup().addGroup("deserializer"),
                        context.getUserCodeClassLoader(),
                        scan.rowType));
        this.emitter = scan.version.newEmitter(scan);
    }

    NativeFeed<T> nativeLog(byte[] descriptor, boolean binaryRows, NativeFeed.Endings endings) {
        NativeFeed.ChunkFactory<T> chunks =
                binaryRows
                        ? (split, rows, positions) ->
                                new LogChunk.Binary<>(
                                        split,
                                        positions,
                                        metrics,
                                        new BinaryRows(rows, scan.rowType.getFieldCount()))
                        : (split, rows, positions) ->
                                new LogChunk.Deserialized<>(
                                        split,
                                        positions,
                                        metrics,
                                        ArrowRow.allOf(scan.rowType, rows),
                                        emitter);
        return new NativeFeed<>(
                new NativeReader(descriptor, binaryRows), chunks, metrics, availability, endings);
    }

    StockFeed<T> stockHistory(Consumer<ActiveSplit> onFinished) {
        return stock(
                () -> new StockHistoryReader(scan, stockConfig("history"), metrics.group()),
                onFinished);
    }

    StockFeed<T> stockRest(Consumer<ActiveSplit> onFinished) {
        return stock(
                () ->
                        new StockSplitReader(
                                scan.version.newSplitReader(
                                        scan, stockConfig("fallback"), metrics)),
                onFinished);
    }

    private StockFeed<T> stock(Supplier<StockReader> opener, Consumer<ActiveSplit> onFinished) {
        return new StockFeed<>(
                new StockFetcher(opener, availability::signal), emitter, metrics, onFinished);
    }

    /** Each stock client gets its own id, or its metrics would collide with the native reader's. */
    private Configuration stockConfig(String role) {
        Configuration config = new Configuration(scan.config);
        String clientId = config.get(ConfigOptions.CLIENT_ID);
        config.set(ConfigOptions.CLIENT_ID, clientId.isEmpty() ? role : clientId + "-" + role);
        config.set(
                ConfigOptions.CLIENT_SCANNER_IO_TMP_DIR,
                FlinkConnectorOptionsUtils.getClientScannerIoTmpDir(
                        config, context.getConfiguration()));
        return config;
    }
}
