package io.flussnative.flink.source;

import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.watermark.WatermarkDeclaration;
import org.apache.flink.api.connector.source.Source;
import org.apache.fluss.flink.source.FlinkSource;
import org.apache.fluss.flink.source.split.SourceSplitBase;
import org.apache.fluss.flink.source.state.SourceEnumeratorState;

/** Passes on to stock those methods of {@link Source} that only Flink 2 has. */
abstract class FlinkVersionSource<T> implements Source<T, SourceSplitBase, SourceEnumeratorState> {
    private static final long serialVersionUID = 1L;

    final FlinkSource<T> stock;

    FlinkVersionSource(FlinkSource<T> stock) {
        this.stock = Objects.requireNonNull(stock, "source");
    }

    @Override
    public Set<? extends WatermarkDeclaration> declareWatermarks() {
        return stock.declareWatermarks();
    }
}
