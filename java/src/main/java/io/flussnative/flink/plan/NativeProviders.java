package io.flussnative.flink.plan;

import java.util.Optional;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.fluss.flink.source.FlinkSource;

/**
 * Swaps the source inside stock's runtime providers, and keeps the kind of provider.
 *
 * <p>The planner also asks for providers that it never runs: for look-ups, and before projection.
 * So nothing is judged until a provider is asked for its source.
 */
final class NativeProviders {
    private NativeProviders() {}

    static ScanTableSource.ScanRuntimeProvider wrap(
            ScanTableSource.ScanRuntimeProvider stock, PlannedScan plan) {
        if (stock instanceof SourceProvider) {
            return wrapSourceProvider((SourceProvider) stock, plan);
        }
        if (stock instanceof DataStreamScanProvider) {
            return wrapStreamProvider((DataStreamScanProvider) stock, plan);
        }
        return stock;
    }

    private static SourceProvider wrapSourceProvider(SourceProvider stock, PlannedScan plan) {
        return new SourceProvider() {
            @Override
            public Source<RowData, ?, ?> createSource() {
                return wrapSource(stock.createSource(), plan);
            }

            @Override
            public boolean isBounded() {
                return stock.isBounded();
            }

            @Override
            public Optional<Integer> getParallelism() {
                return stock.getParallelism();
            }
        };
    }

    private static DataStreamScanProvider wrapStreamProvider(
            DataStreamScanProvider stock, PlannedScan plan) {
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(
                    ProviderContext context, StreamExecutionEnvironment env) {
                return wrapStream(stock.produceDataStream(context, env), env, plan);
            }

            @Override
            public boolean isBounded() {
                return stock.isBounded();
            }

            @Override
            public Optional<Integer> getParallelism() {
                return stock.getParallelism();
            }
        };
    }

    /** Stock's stream is left without a consumer, and so stays out of the job. */
    private static DataStream<RowData> wrapStream(
            DataStream<RowData> stock, StreamExecutionEnvironment env, PlannedScan plan) {
        if (!(stock.getTransformation() instanceof SourceTransformation)) {
            // The rows of a query that stock answered at plan time.
            return plan.nested == null
                    ? stock
                    : stock.map(plan.nested::flatten, InternalTypeInfo.of(plan.nested.output));
        }
        SourceTransformation<RowData, ?, ?> scan =
                (SourceTransformation<RowData, ?, ?>) stock.getTransformation();
        Source<RowData, ?, ?> source = wrapSource(scan.getSource(), plan);
        if (source == scan.getSource()) {
            return stock;
        }
        return env.fromSource(
                source,
                scan.getWatermarkStrategy(),
                scan.getName(),
                plan.nested == null ? stock.getType() : InternalTypeInfo.of(plan.nested.output));
    }

    @SuppressWarnings("unchecked") // A FlinkSource is a Source of the same type.
    private static Source<RowData, ?, ?> wrapSource(Source<RowData, ?, ?> stock, PlannedScan plan) {
        return stock instanceof FlinkSource
                ? NativeSource.forTable((FlinkSource<RowData>) stock, plan)
                : stock;
    }
}
