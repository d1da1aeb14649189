package io.flussnative.flink.plan;

import io.flussnative.flink.options.NativeOptions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;

/**
 * A stock table source whose scans are native.
 *
 * <p>It is a proxy, so that it has exactly the abilities of the source that it wraps. Those differ
 * between tables and connector versions, and any difference in them would change the job graph.
 */
@Internal
public final class NativeTableSource implements InvocationHandler {
    private final DynamicTableSource stock;
    private final PlannedScan plan;

    private NativeTableSource(DynamicTableSource stock, PlannedScan plan) {
        this.stock = stock;
        this.plan = plan;
    }

    public static DynamicTableSource wrap(DynamicTableSource stock, PlannedScan plan) {
        Class<?> type = stock.getClass();
        return (DynamicTableSource)
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        type.getInterfaces(),
                        new NativeTableSource(stock, plan));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.getName().equals("equals")) {
            return proxy == arguments[0];
        }
        Object result;
        try {
            result = method.invoke(stock, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        switch (method.getName()) {
            case "copy":
                return wrap((DynamicTableSource) result, plan);
            case "getScanRuntimeProvider":
                return NativeProviders.wrap((ScanTableSource.ScanRuntimeProvider) result, plan);
            default:
                return result;
        }
    }
}
