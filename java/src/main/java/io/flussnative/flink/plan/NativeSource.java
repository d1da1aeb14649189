package io.flussnative.flink.plan;

import io.flussnative.flink.adapter.StockLeases;
import io.flussnative.flink.adapter.StockScan;
import io.flussnative.flink.adapter.StockVersion;
import io.flussnative.flink.bridge.NativeLibrary;
import io.flussnative.flink.lake.MendedLakeSource;
import io.flussnative.flink.options.ClientOptionGate;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.options.TypeGate;
import io.flussnative.flink.options.Verdicts;
import io.flussnative.flink.reader.NativeScan;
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
    private final PlannedScan plan;

    private final boolean isTableSource;
    private boolean needsOwnLease;
    private boolean hasLake;

    private NativeSource(FlinkSource<T> stock, PlannedScan plan, boolean isTableSource) {
        this.stock = Objects.requireNonNull(stock, "source");
        this.plan = plan;
        this.isTableSource = isTableSource;
    }

    static NativeSource<RowData> forTable(FlinkSource<RowData> stock, PlannedScan plan) {
        return new NativeSource<>(stock, plan, true).judged();
    }

    public static <T> NativeSource<T> forDataStream(FlinkSource<T> stock, PlannedScan plan) {
        return new NativeSource<>(stock, plan, false).judged();
    }

    /** Reports what is known at planning. Each reader judges again, and also loads the library. */
    private NativeSource<T> judged() {
        if (plan.options.mode() != NativeOptions.Mode.OFF) {
            Verdicts verdicts = new Verdicts(StockScan.tableName(stock), plan.options.mode());
            plan.stockFaults.warnOfScan(StockScan.tableName(stock));
            try {
                hasLake = MendedLakeSource.install(stock, plan.stockFaults.partitionTypes);
                admit();
                needsOwnLease = StockLeases.hasDefaultId(stock);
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
                plan.options.orElse(NativeOptions.from(context.getConfiguration().toMap()));
        if (options.mode() == NativeOptions.Mode.OFF) {
            return plan.nested == null ? stock.createReader(context) : onStock(context);
        }
        Verdicts verdicts = new Verdicts(StockScan.tableName(stock), options.mode());
        NativeScan<T> read;
        try {
            StockScan<T> scan = admit();
            scan.config.set(
                    ConfigOptions.CLIENT_SCANNER_IO_TMP_DIR,
                    FlinkConnectorOptionsUtils.getClientScannerIoTmpDir(
                            scan.config, context.getConfiguration()));
            read = new NativeScan<>(scan, options, plan, isTableSource);
            NativeLibrary.load(options.libraryDirectory());
        } catch (Fallback fallback) {
            verdicts.fallBack(fallback.reason());
            return onStock(context);
        }
        verdicts.readNatively();
        return new NativeSourceReader<>(context, read, verdicts);
    }

    private SourceReader<T, SourceSplitBase> onStock(SourceReaderContext context) throws Exception {
        return new WholeScanFallback<>(
                stock.createReader(context), context.metricGroup(), plan.nested);
    }

    @Override
    public Boundedness getBoundedness() {
        return stock.getBoundedness();
    }

    @Override
    public SplitEnumerator<SourceSplitBase, SourceEnumeratorState> createEnumerator(
            SplitEnumeratorContext<SourceSplitBase> context) {
        // A restored enumerator takes its lease from the checkpoint.
        if (needsOwnLease) {
            try {
                StockLeases.drawNewId(stock);
            } catch (Fallback fallback) {
                throw new IllegalStateException(fallback.reason());
            }
        }
        return stock.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<SourceSplitBase, SourceEnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<SourceSplitBase> context, SourceEnumeratorState state) {
        return stock.restoreEnumerator(
                context, hasLake ? StockVersion.forRestoreWithLake(state) : state);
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
