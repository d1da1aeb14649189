package io.flussnative.flink.source;

import io.flussnative.flink.jni.NativeLibrary;
import io.flussnative.flink.scan.ClientOptionGate;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.FallbackReporter;
import io.flussnative.flink.scan.NativeOptions;
import io.flussnative.flink.scan.ScanPlan;
import io.flussnative.flink.scan.TypeGate;
import io.flussnative.flink.source.fallback.WholeScanFallback;
import io.flussnative.flink.stock.StockFaults;
import io.flussnative.flink.stock.StockLeases;
import io.flussnative.flink.stock.StockScan;
import io.flussnative.flink.stock.StockVersion;
import io.flussnative.flink.stock.lake.MendedLakeSource;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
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
public final class NativeSource<T> extends FlinkVersionSource<T> implements ResultTypeQueryable<T> {
    private static final long serialVersionUID = 1L;

    private final ScanPlan plan;
    private final JobSettings job;
    private final boolean isTableSource;
    private boolean needsOwnLease;
    private boolean hasLake;

    private NativeSource(
            FlinkSource<T> stock, ScanPlan plan, JobSettings job, boolean isTableSource) {
        super(stock);
        this.plan = plan;
        this.job = job;
        this.isTableSource = isTableSource;
    }

    public static NativeSource<RowData> forTable(
            FlinkSource<RowData> stock, ScanPlan plan, JobSettings job, StockFaults faults) {
        return new NativeSource<>(stock, plan, job, true).judged(faults);
    }

    public static <T> NativeSource<T> forDataStream(FlinkSource<T> stock, JobSettings job) {
        return new NativeSource<>(stock, ScanPlan.UNCHANGED, job, false)
                .judged(StockFaults.UNKNOWN);
    }

    /** Reports what is known at planning. Each reader judges again, and also loads the library. */
    private NativeSource<T> judged(StockFaults faults) {
        if (job.options.mode() != NativeOptions.Mode.OFF) {
            FallbackReporter reporter =
                    new FallbackReporter(StockScan.tableName(stock), job.options.mode());
            faults.warnOfScan(StockScan.tableName(stock));
            try {
                hasLake = MendedLakeSource.install(stock, faults.partitionTypes);
                admit();
                needsOwnLease = StockLeases.hasDefaultId(stock);
                reporter.readNatively();
                faults.lakeRefusal().ifPresent(reporter::expectLakeToFallBack);
            } catch (Fallback fallback) {
                reporter.fallBack(fallback.reason());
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
                job.options.orElse(NativeOptions.from(context.getConfiguration().toMap()));
        if (options.mode() == NativeOptions.Mode.OFF) {
            return plan.keepsColumns()
                    ? stock.createReader(context)
                    : onStock(context, "'scan.native.mode' is 'off'");
        }
        FallbackReporter reporter =
                new FallbackReporter(StockScan.tableName(stock), options.mode());
        AdmittedScan<T> read;
        try {
            StockScan<T> scan = admit();
            scan.config.set(
                    ConfigOptions.CLIENT_SCANNER_IO_TMP_DIR,
                    FlinkConnectorOptionsUtils.getClientScannerIoTmpDir(
                            scan.config, context.getConfiguration()));
            read = new AdmittedScan<>(scan, plan, options, job, isTableSource, context);
            NativeLibrary.load(options.libraryDirectory());
        } catch (Fallback fallback) {
            reporter.fallBack(fallback.reason());
            return onStock(context, fallback.reason());
        }
        reporter.readNatively();
        return new NativeSourceReader<>(context, read, reporter);
    }

    private SourceReader<T, SourceSplitBase> onStock(SourceReaderContext context, String reason)
            throws Exception {
        return new WholeScanFallback<>(
                stock.createReader(context), context, plan, StockScan.tableName(stock), reason);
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
