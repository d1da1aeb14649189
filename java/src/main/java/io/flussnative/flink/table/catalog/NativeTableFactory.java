package io.flussnative.flink.table.catalog;

import io.flussnative.flink.jar.Versions;
import io.flussnative.flink.options.LakeGate;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.stock.StockTableSources;
import io.flussnative.flink.stock.lake.LakeFormat;
import io.flussnative.flink.table.FoldTarget;
import io.flussnative.flink.table.Lookups;
import io.flussnative.flink.table.NativeTableSink;
import io.flussnative.flink.table.NativeTableSource;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.function.Function;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.fluss.flink.catalog.FlinkCatalog;
import org.apache.fluss.flink.catalog.FlinkTableFactory;
import org.apache.fluss.flink.lake.LakeFlinkCatalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stock's table factory, with its sources and sinks wrapped. */
final class NativeTableFactory extends FlinkTableFactory {
    private static final Logger LOG = LoggerFactory.getLogger(NativeTableFactory.class);

    private final NativeOptions catalogOptions;
    private final Function<ObjectPath, Map<String, String>> storedOptions;

    NativeTableFactory(
            LakeFlinkCatalog lakeCatalog,
            NativeOptions catalogOptions,
            Function<ObjectPath, Map<String, String>> storedOptions) {
        super(lakeCatalog);
        this.catalogOptions = catalogOptions;
        this.storedOptions = storedOptions;
    }

    /**
     * After BEGIN STATEMENT SET, the planner that plans the job has parsed no query, and asks only
     * for the sinks.
     */
    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        FoldTarget.extendPlanner(
                context,
                catalogOptions.orElse(NativeOptions.from(context.getConfiguration().toMap())));
        DynamicTableSink stock = super.createDynamicTableSink(context);
        NativeOptions options = optionsOf(context);
        return options.sinkMode() == NativeOptions.Mode.OFF
                ? stock
                : NativeTableSink.wrap(
                        stock,
                        context.getObjectIdentifier().toObjectPath().getFullName(),
                        context.getCatalogTable(),
                        options);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        ObjectPath table = context.getObjectIdentifier().toObjectPath();
        if (table.getObjectName().contains(FlinkCatalog.LAKE_TABLE_SPLITTER)) {
            // The lake's own connector reads these.
            return super.createDynamicTableSource(context);
        }
        NativeOptions options = optionsOf(context);
        DynamicTableSource stock = stockSource(context);
        if (options.mode() == NativeOptions.Mode.OFF) {
            if (Lookups.wantsFullCache(context)) {
                LOG.warn("Look-ups in {} ask the servers: 'scan.native.mode' is 'off'", table);
            }
            return stock;
        }
        StockTableSources.lakeSource(stock)
                .ifPresent(
                        it ->
                                LakeFormat.useLakesOwnName(
                                        it, context.getCatalogTable().getOptions()));
        return NativeTableSource.wrap(stock, context, options);
    }

    private NativeOptions optionsOf(Context context) {
        return NativeOptions.fromHintedTable(
                        context.getCatalogTable().getOptions(),
                        () -> storedOptions.apply(context.getObjectIdentifier().toObjectPath()))
                .orElse(catalogOptions)
                .orElse(NativeOptions.from(context.getConfiguration().toMap()));
    }

    private DynamicTableSource stockSource(Context context) {
        Optional<String> lake = LakeGate.formatOf(context.getCatalogTable().getOptions());
        try {
            DynamicTableSource stock = super.createDynamicTableSource(Lookups.forStock(context));
            StockTableSources.lakeSource(stock).ifPresent(LakeFormat::checkLinkage);
            return stock;
        } catch (LinkageError | ServiceConfigurationError e) {
            throw new ValidationException(Versions.needsOfLake(lake.orElseThrow(() -> e)), e);
        }
    }
}
