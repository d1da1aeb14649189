package io.flussnative.flink.adapter;

import io.flussnative.flink.options.Fallback;
import java.lang.reflect.Field;
import org.apache.fluss.flink.source.FlinkSource;

/**
 * Reads the private fields of a stock source. This is the project's only use of reflection on
 * stock.
 */
final class StockFields {
    private StockFields() {}

    @SuppressWarnings("unchecked")
    static <V> V read(FlinkSource<?> source, String name, Class<? super V> type) throws Fallback {
        try {
            Field field = FlinkSource.class.getDeclaredField(name);
            field.setAccessible(true);
            return (V) type.cast(field.get(source));
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw new Fallback(
                    "the Fluss connector on the class path is not the one that this jar was built for: "
                            + e);
        }
    }
}
