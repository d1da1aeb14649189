package io.flussnative.flink.table;

import io.flussnative.flink.lookup.FullCache;
import io.flussnative.flink.lookup.PromptLookups;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.options.FallbackReporter;
import io.flussnative.flink.source.JobSettings;
import io.flussnative.flink.stock.StockTableSources;
import io.flussnative.flink.stock.lookup.StockLookup;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.connector.source.lookup.PartialCachingAsyncLookupProvider;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.flink.utils.FlinkConversions;

/**
 * Makes a table's look-ups prompt, and gives them a full cache if the table asks for one.
 *
 * <p>A join stays asynchronous or synchronous as stock has it. Otherwise it would ignore the rows
 * that a savepoint holds in flight.
 */
@Internal
public final class Lookups {

    private final String tableName;
    private final JobSettings job;
    private final boolean wantsFullCache;

    Lookups(DynamicTableFactory.Context context, JobSettings job) {
        tableName = context.getObjectIdentifier().toObjectPath().getFullName();
        this.job = job;
        wantsFullCache = wantsFullCache(context);
    }

    public static boolean wantsFullCache(DynamicTableFactory.Context context) {
        return Configuration.fromMap(context.getCatalogTable().getOptions())
                        .get(LookupOptions.CACHE_TYPE)
                == LookupOptions.LookupCacheType.FULL;
    }

    /** Stock refuses any use of a table that asks for a full cache. */
    public static DynamicTableFactory.Context forStock(DynamicTableFactory.Context context) {
        if (!wantsFullCache(context)) {
            return context;
        }
        Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
        options.remove(LookupOptions.CACHE_TYPE.key());
        return new FactoryUtil.DefaultDynamicTableContext(
                context.getObjectIdentifier(),
                context.getCatalogTable().copy(options),
                context.getEnrichmentOptions(),
                context.getConfiguration(),
                context.getClassLoader(),
                context.isTemporary());
    }

    /** What EXPLAIN says of the cache of a join that takes these columns, if it is to be full. */
    Optional<String> describeCache(DynamicTableSource stock, RowType columns) {
        if (!wantsFullCache) {
            return Optional.empty();
        }
        try {
            FullCache.admit(
                    FlinkConversions.toFlussRowType(columns),
                    StockTableSources.clientOptions(stock));
            return Optional.of("native: " + String.join(", ", columns.getFieldNames()));
        } catch (Fallback fallback) {
            return Optional.of("none: " + fallback.reason());
        }
    }

    LookupRuntimeProvider provider(
            DynamicTableSource stock, LookupTableSource.LookupContext context) {
        LookupRuntimeProvider stocks =
                ((LookupTableSource) stock).getLookupRuntimeProvider(context);
        try {
            UserDefinedFunction function = functionOf(stocks);
            StockLookup lookup = new StockLookup(stock, function);
            if (lookup.inserts && wantsFullCache) {
                throw new ValidationException(
                        "A look-up in "
                                + tableName
                                + " cannot have both 'lookup.insert-if-not-exists' and 'lookup.cache' = 'FULL'.");
            }
            lookup.compareFurtherKeysByValue(context.getKeys());
            LookupCache cache = wantsFullCache ? new FullCache(lookup, job) : cacheOf(stocks);
            return function instanceof AsyncLookupFunction
                    ? asynchronous((AsyncLookupFunction) function, !lookup.inserts, cache)
                    : synchronous((LookupFunction) function, !lookup.inserts, cache);
        } catch (Fallback fallback) {
            new FallbackReporter(tableName, job.options.mode()).fallBack(fallback.reason());
            return stocks;
        }
    }

    private static UserDefinedFunction functionOf(LookupRuntimeProvider provider) throws Fallback {
        if (provider instanceof AsyncLookupFunctionProvider) {
            return ((AsyncLookupFunctionProvider) provider).createAsyncLookupFunction();
        } else if (provider instanceof LookupFunctionProvider) {
            return ((LookupFunctionProvider) provider).createLookupFunction();
        }
        throw new Fallback("the connector's kind of look-up is not known");
    }

    @Nullable
    private static LookupCache cacheOf(LookupRuntimeProvider provider) {
        if (provider instanceof PartialCachingAsyncLookupProvider) {
            return ((PartialCachingAsyncLookupProvider) provider).getCache();
        }
        return provider instanceof PartialCachingLookupProvider
                ? ((PartialCachingLookupProvider) provider).getCache()
                : null;
    }

    private static LookupRuntimeProvider asynchronous(
            AsyncLookupFunction stock, boolean isPrompt, @Nullable LookupCache cache) {
        AsyncLookupFunction function = isPrompt ? new PromptLookups.Asynchronous(stock) : stock;
        return cache == null
                ? AsyncLookupFunctionProvider.of(function)
                : PartialCachingAsyncLookupProvider.of(function, cache);
    }

    private static LookupRuntimeProvider synchronous(
            LookupFunction stock, boolean isPrompt, @Nullable LookupCache cache) {
        LookupFunction function = isPrompt ? new PromptLookups.Synchronous(stock) : stock;
        return cache == null
                ? LookupFunctionProvider.of(function)
                : PartialCachingLookupProvider.of(function, cache);
    }
}
