package io.flussnative.flink.stock.sink;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.stock.Decorator;
import io.flussnative.flink.stock.StockFields;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.data.RowData;

/** Reaches the sink at the end of the operators that stock has added to a job. */
@Internal
public final class StockSinks {
    private StockSinks() {}

    /** Gives it the overrides that are made for it, and leaves its operators as they are. */
    @SuppressWarnings("unchecked") // A class literal is raw.
    public static void decorate(DataStreamSink<?> end, Function<Sink<RowData>, Object> overrides)
            throws Fallback {
        Sink<RowData> stock = StockFields.read(end.getTransformation(), "sink", Sink.class);
        StockFields.write(
                end.getTransformation(),
                "sink",
                Decorator.around(
                        (Class<Sink<RowData>>) (Class<?>) Sink.class,
                        stock,
                        overrides.apply(stock)));
    }
}
