package io.flussnative.flink.source;

import io.flussnative.flink.jni.NativeReader;
import io.flussnative.flink.row.RowForm;
import io.flussnative.flink.source.fallback.StockFetcher;
import io.flussnative.flink.source.fallback.StockHistoryReader;
import io.flussnative.flink.source.fallback.StockReader;
import io.flussnative.flink.source.fallback.StockSplitReader;
import io.flussnative.flink.source.files.FileFailures;
import io.flussnative.flink.source.files.FileService;
import io.flussnative.flink.source.metrics.ReaderMetrics;
import io.flussnative.flink.stock.StockScan;
import io.flussnative.flink.stock.files.FlussFiles;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.flink.source.deserializer.DeserializerInitContextImpl;
import org.apache.fluss.flink.source.emitter.FlinkRecordEmitter;

/** Builds the three places that a reader's rows come from. */
final class Feeds<T> {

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

    NativeFeed<T> nativeRows(AdmittedScan<T> read, NativeFeed.Endings endings) {
        Chunk.Factory<T> chunks =
                read.form == RowForm.DESERIALIZED
                        ? new DeserializedChunks<>(scan.rowType, emitter)
                        : new FlinkChunks<>(read.plan.outputType(), read.form);
        NativeReader reader = new NativeReader(read.descriptor, read.form.isEncoded());
        FileService files =
                new FileService(
                        reader,
                        () -> new FlussFiles(stockConfig("files")),
                        read.lake::openFiles,
                        new FileFailures(List.of(scan.config.toMap(), read.lake.catalogOptions())));
        return new NativeFeed<>(reader, files, read, chunks, metrics, availability, endings);
    }

    StockFeed<T> stockHistory(Consumer<ActiveSplit> onFinished) {
        return stock(
                () -> new StockHistoryReader(scan, stockConfig("history"), metrics.group()),
                onFinished);
    }

    StockFeed<T> stockRest(Consumer<ActiveSplit> onFinished) {
        return stock(() -> newSplitReader("fallback"), onFinished);
    }

    /**
     * What stock throws when it is given the split. Programs may look for that as the root cause.
     */
    Optional<Exception> stockRefusal(ActiveSplit split) {
        try {
            StockReader stock = newSplitReader("check");
            try {
                stock.add(split.assigned);
            } finally {
                stock.close();
            }
            return Optional.empty();
        } catch (IOException | RuntimeException refusal) {
            return Optional.of(refusal);
        }
    }

    private StockReader newSplitReader(String role) {
        return new StockSplitReader(scan.version.newSplitReader(scan, stockConfig(role), metrics));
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

        return config;
    }
}
