package io.flussnative.flink.plan;

import io.flussnative.flink.adapter.StockScan;
import io.flussnative.flink.bridge.Descriptors;
import io.flussnative.flink.bridge.NativeLibrary;
import io.flussnative.flink.options.ClientOptionGate;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.options.TypeGate;
import io.flussnative.flink.options.Verdicts;
import io.flussnative.flink.reader.NativeSourceReader;
import io.flussnative.flink.reader.WholeScanFallback;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.flink.source.FlinkSource;
import org.apache.fluss.flink.source.split.SourceSplitBase;
import org.apache.fluss.flink.source.state.SourceEnumeratorState;
import org.apache.fluss.flink.utils.FlinkConnectorOptionsUtils;

/** A stock source with our reader. The enumerator and the checkpoint formats stay stock's. */
@Internal
public final class NativeSource<T>
        implements Source<T, SourceSplitBase, SourceEnumeratorState>, ResultTypeQueryable<T> {
    private static final long serialVersionUID = 1L;

    private final FlinkSource<T> stock;
    private final NativeOptions plannedOptions;

    /** Table programs see any {@code RowData} alike, where DataStream programs may not. */
    private final boolean allowsBinaryRows;

    private NativeSource(FlinkSource<T> stock, NativeOptions options, boolean allowsBinaryRows) {
        this.stock = Objects.requireNonNull(stock, "source");
        this.plannedOptions = options;
        this.allowsBinaryRows = allowsBinaryRows;
    }

    static NativeSource<RowData> forTable(FlinkSource<RowData> stock, NativeOptions options) {
        return new NativeSource<>(stock, options, true).judged();
    }

    public static <T> NativeSource<T> forDataStream(FlinkSource<T> stock, NativeOptions options) {
        return new NativeSource<>(stock, options, false).judged();
    }

    /** Reports what is known at planning. Each reader judges again, and also loads the library. */
    private NativeSource<T> judged() {
        if (plannedOptions.mode() != NativeOptions.Mode.OFF) {
            Verdicts verdicts = new Verdicts(StockScan.tableName(stock), plannedOptions.mode());
            try {
                admit();
                verdicts.readNatively();
            } catch (Fallback fallback) {
                verdicts.fallBack(fallback.reason());
            }
        }
        return this;
    }

    private StockScan<T> admit() throws Fallback {
        StockScan<T> scan = new StockScan<>(stock);
        TypeGate.check(scan.rowType);
        ClientOptionGate.check(scan.config);
        return scan;
    }

    @Override
    public SourceReader<T, SourceSplitBase> createReader(SourceReaderContext context)
            throws Exception {
        NativeOptions options =
                plannedOptions.orElse(NativeOptions.from(context.getConfiguration().toMap()));
        if (options.mode() == NativeOptions.Mode.OFF) {
            return stock.createReader(context);
        }
        Verdicts verdicts = new Verdicts(StockScan.tableName(stock), options.mode());
        StockScan<T> scan;
        byte[] descriptor;
        try {
            scan = admit();
            scan.config.set(
                    ConfigOptions.CLIENT_SCANNER_IO_TMP_DIR,
                    FlinkConnectorOptionsUtils.getClientScannerIoTmpDir(
                            scan.config, context.getConfiguration()));
            descriptor = Descriptors.scan(scan, options);
            NativeLibrary.load(options.libraryDirectory());
        } catch (Fallback fallback) {
            verdicts.fallBack(fallback.reason());
            return new WholeScanFallback<>(stock.createReader(context), context.metricGroup());
        }
        verdicts.readNatively();
        return new NativeSourceReader<>(
                context, scan, descriptor, allowsBinaryRows && scan.emitsRowsUnchanged(), verdicts);
    }

    @Override
    public Boundedness getBoundedness() {
        return stock.getBoundedness();
    }

    @Override
    public SplitEnumerator<SourceSplitBase, SourceEnumeratorState> createEnumerator(
            SplitEnumeratorContext<SourceSplitBase> context) {
        return stock.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<SourceSplitBase, SourceEnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<SourceSplitBase> context, SourceEnumeratorState state) {
        return stock.restoreEnumerator(context, state);
    }

    @Override
    public SimpleVersionedSerializer<SourceSplitBase> getSplitSerializer() {
        return stock.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<SourceEnumeratorState> getEnumeratorCheckpointSerializer() {
        return stock.getEnumeratorCheckpointSerializer();
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return stock.getProducedType();
    }
}
