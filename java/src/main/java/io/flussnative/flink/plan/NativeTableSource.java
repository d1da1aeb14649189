package io.flussnative.flink.plan;

import io.flussnative.flink.adapter.StockTableSources;
import io.flussnative.flink.options.NativeOptions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;

/**
 * A stock table source whose scans are native.
 *
 * <p>It is a proxy, so that it has exactly the abilities of the source that it wraps. Those differ
 * between tables and connector versions, and any difference in them would change the job graph.
 */
@Internal
public final class NativeTableSource implements InvocationHandler {
    private final DynamicTableSource stock;
    private final PushDowns pushDowns;

    private NativeTableSource(DynamicTableSource stock, PushDowns pushDowns) {
        this.stock = stock;
        this.pushDowns = pushDowns;
    }

    public static DynamicTableSource wrap(
            DynamicTableSource stock, DynamicTableFactory.Context context, NativeOptions options) {
        ReadableConfig job = context.getConfiguration();
        StockFaults faults =
                StockFaults.of(stock, context.getCatalogTable(), PlannedScan.isBatch(job));
        PlannedScan plan = new PlannedScan(options, job, faults);
        return wrap(stock, new PushDowns(new PushDownRules(stock, context, plan), plan));
    }

    private static DynamicTableSource wrap(DynamicTableSource stock, PushDowns pushDowns) {
        Class<?> type = stock.getClass();
        return (DynamicTableSource)
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        type.getInterfaces(),
                        new NativeTableSource(stock, pushDowns));
    }

    @Override
    @SuppressWarnings("unchecked") // The arguments are those of the named method.
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        boolean isNested = pushDowns.nested != null;
        switch (method.getName()) {
            case "equals":
                return proxy == arguments[0];
            case "copy":
                return wrap(StockTableSources.copy(stock), pushDowns.copy());
            case "getScanRuntimeProvider":
                return NativeProviders.wrap(
                        (ScanTableSource.ScanRuntimeProvider) onStock(method, arguments),
                        pushDowns.plan());
            case "supportsNestedProjection":
                return pushDowns.rules.allowsNesting || (boolean) onStock(method, arguments);
            case "applyProjection":
                if (!pushDowns.rules.allowsNesting) {
                    return onStock(method, arguments);
                }
                pushDowns.applyProjection(
                        (SupportsProjectionPushDown) stock,
                        (int[][]) arguments[0],
                        (DataType) arguments[1]);
                return null;
            case "applyFilters":
                return pushDowns.applyFilters(stock, (List<ResolvedExpression>) arguments[0]);
            case "applyWatermark":
                pushDowns.hasWatermark = true;
                return onStock(method, arguments);
            case "applyAggregates":
                // On stock, the operator that takes the fields out keeps these two from the source.
                return !isNested
                        && countsEveryRow((List<AggregateExpression>) arguments[1])
                        && (boolean) onStock(method, arguments);
            case "applyLimit":
                if (isNested) {
                    return null;
                }
                pushDowns.plan().stockFaults.warnOfLimit(pushDowns.rules.tableName);
                return onStock(method, arguments);
            default:
                return onStock(method, arguments);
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

    private Object onStock(Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(stock, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
