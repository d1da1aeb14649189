package io.flussnative.flink.table;

import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.row.GeneratedFold;
import io.flussnative.flink.source.JobSettings;
import io.flussnative.flink.stock.ClientSideQueries;
import io.flussnative.flink.stock.Decorator;
import io.flussnative.flink.stock.ScanTraits;
import io.flussnative.flink.stock.StockTableSources;
import io.flussnative.flink.stock.StockVersion;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown.Result;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * The methods in which a table source with native scans differs from stock's.
 *
 * <p>Flink never sees this class, but a {@link Decorator} with exactly the abilities of stock's
 * source. So a method here is called only if stock has that ability too.
 */
@Internal
public final class NativeTableSource
        implements ScanTableSource,
                LookupTableSource,
                SupportsProjectionPushDown,
                SupportsFilterPushDown,
                SupportsWatermarkPushDown,
                SupportsAggregatePushDown,
                SupportsLimitPushDown {
    private final DynamicTableSource stock;
    private final JobSettings job;
    private final PushDowns pushDowns;
    private final Lookups lookups;

    /** Flink throws when it tries to offer a source the average of a decimal. */
    private final boolean hidesAggregates;

    private ScanTraits traits;

    private NativeTableSource(
            DynamicTableSource stock,
            JobSettings job,
            ScanTraits traits,
            PushDowns pushDowns,
            Lookups lookups,
            boolean hidesAggregates) {
        this.lookups = lookups;
        this.hidesAggregates = hidesAggregates;
        this.stock = stock;
        this.job = job;
        this.traits = traits;
        this.pushDowns = pushDowns;
    }

    public static DynamicTableSource wrap(
            DynamicTableSource stock, DynamicTableFactory.Context context, NativeOptions options) {
        JobSettings job = new JobSettings(options, context.getConfiguration());
        boolean isPlannerExtended = FoldTarget.extendPlanner(context, options);
        boolean hasDecimals =
                context.getPhysicalRowDataType().getLogicalType().getChildren().stream()
                        .anyMatch(it -> it.is(LogicalTypeRoot.DECIMAL));
        // The extension gets past such an average, and so lets stock answer a COUNT of that table.
        boolean hidesAggregates =
                StockTableSources.hasLake(stock)
                        || (hasDecimals
                                && !isPlannerExtended
                                && StockVersion.SCANS_BATCHES_WITHOUT_A_LAKE);
        ScanTraits traits = ScanTraits.of(stock, context.getCatalogTable(), job.isBatchJob);
        return new NativeTableSource(
                        stock,
                        job,
                        traits,
                        new PushDowns(new PushDownRules(stock, context, job, traits)),
                        new Lookups(context, job),
                        hidesAggregates)
                .forFlink();
    }

    /** What the planner extension may do with {@code source}, if that is one of ours. */
    public static Optional<FoldTarget> asFoldTarget(DynamicTableSource source) {
        return Decorator.overridesOf(source, NativeTableSource.class)
                .map(it -> new FoldTarget(it.stock, it.job, it.traits, it.pushDowns.rules));
    }

    /**
     * What EXPLAIN says of a look-up of these columns, if {@code source} is ours and has a full
     * cache.
     */
    public static Optional<String> describeCache(DynamicTableSource source, RowType columns) {
        return Decorator.overridesOf(source, NativeTableSource.class)
                .flatMap(it -> it.lookups.describeCache(it.stock, columns));
    }

    /** The same source, if it is one of ours that takes aggregates and can do without. */
    public static Optional<DynamicTableSource> withoutAggregates(DynamicTableSource source) {
        return Decorator.overridesOf(source, NativeTableSource.class)
                .filter(it -> !it.hidesAggregates && StockVersion.SCANS_BATCHES_WITHOUT_A_LAKE)
                .map(
                        it ->
                                new NativeTableSource(
                                                it.stock,
                                                it.job,
                                                it.traits,
                                                it.pushDowns,
                                                it.lookups,
                                                true)
                                        .forFlink());
    }

    private DynamicTableSource forFlink() {
        return hidesAggregates
                ? Decorator.around(
                        DynamicTableSource.class, stock, this, SupportsAggregatePushDown.class)
                : Decorator.around(DynamicTableSource.class, stock, this);
    }

    @Override
    public DynamicTableSource copy() {
        return new NativeTableSource(
                        StockTableSources.copy(stock),
                        job,
                        traits,
                        pushDowns.copy(),
                        lookups,
                        hidesAggregates)
                .forFlink();
    }

    @Override
    public String asSummaryString() {
        return stock.asSummaryString();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ((ScanTableSource) stock).getChangelogMode();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return new NativeProviders(
                        pushDowns.rules.tableName,
                        pushDowns.plan(),
                        GeneratedFold.NONE,
                        pushDowns.nestedOutput,
                        job,
                        traits)
                .beforeRunning(() -> FoldTarget.logIfUnseen(pushDowns.rules, job))
                .wrap(((ScanTableSource) stock).getScanRuntimeProvider(context));
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        return lookups.provider(stock, context);
    }

    @Override
    public boolean supportsNestedProjection() {
        return pushDowns.rules.allowsNesting
                || ((SupportsProjectionPushDown) stock).supportsNestedProjection();
    }

    @Override
    public void applyProjection(int[][] paths, DataType output) {
        if (pushDowns.rules.allowsNesting) {
            pushDowns.applyProjection((SupportsProjectionPushDown) stock, paths, output);
        } else {
            ((SupportsProjectionPushDown) stock).applyProjection(paths, output);
        }
    }

    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        List<ResolvedExpression> balanced = BalancedFilters.of(filters);
        Result result = pushDowns.applyFilters(stock, balanced);
        if (!job.isBatchJob && StockFilters.changeTheLakesFilter(stock, balanced)) {
            traits = traits.withOwnLakeFilter();
        }
        return result;
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> watermarks) {
        pushDowns.hasWatermark = true;
        ((SupportsWatermarkPushDown) stock).applyWatermark(watermarks);
    }

    /**
     * Under a nested projection, stock gets no aggregate and no limit. It would get none without us
     * either, because the operator that takes the fields out would stand in between.
     */
    @Override
    public boolean applyAggregates(
            List<int[]> groupingSets, List<AggregateExpression> aggregates, DataType output) {
        return pushDowns.nestedOutput == null
                && countsEveryRow(aggregates)
                // Only an aggregate that stock would take is worth a call to the servers.
                && ((SupportsAggregatePushDown) stock.copy())
                        .applyAggregates(groupingSets, aggregates, output)
                && ClientSideQueries.suitsCount(stock)
                && ((SupportsAggregatePushDown) stock)
                        .applyAggregates(groupingSets, aggregates, output);
    }

    @Override
    public void applyLimit(long limit) {
        // A stream's source must not end, as the enumerator may still have splits for it.
        if (job.isBatchJob) {
            traits = traits.limitedTo(limit);
        }
        if (pushDowns.nestedOutput == null && ClientSideQueries.suitsLimit(stock, limit)) {
            ((SupportsLimitPushDown) stock).applyLimit(limit);
        }
    }

    /** Stock answers any COUNT with the table's number of rows. */
    private static boolean countsEveryRow(List<AggregateExpression> aggregates) {
        return aggregates.stream()
                .allMatch(
                        it ->
                                !it.isDistinct()
                                        && it.getFilterExpression().isEmpty()
                                        && it.getArgs().stream()
                                                .noneMatch(
                                                        column ->
                                                                column.getOutputDataType()
                                                                        .getLogicalType()
                                                                        .isNullable()));
    }
}
