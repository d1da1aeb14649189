package io.flussnative.flink.adapter;

import io.flussnative.flink.options.Fallback;
import java.lang.reflect.Field;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.flink.source.FlinkSource;

/** Reads the private fields of stock's sources and splits. Nothing else reflects on stock. */
@Internal
public final class StockFields {
    private StockFields() {}

    @SuppressWarnings("unchecked")
    public static <V> V read(Object owner, String name, Class<? super V> type) throws Fallback {
        try {
            Class<?> declaring =
                    owner instanceof FlinkSource ? FlinkSource.class : owner.getClass();
            Field field = declaring.getDeclaredField(name);
            field.setAccessible(true);
            return (V) type.cast(field.get(owner));
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw new Fallback(
                    "the Fluss connector on the class path is not the one that this jar was built for: "
                            + e);
        }
    }
}
