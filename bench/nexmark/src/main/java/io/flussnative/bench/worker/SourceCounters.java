package io.flussnative.bench.worker;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * A metric reporter that keeps the counters of the running job's source operators, and that of our
 * sink.
 */
public final class SourceCounters implements MetricReporter, MetricReporterFactory {
    private static final Map<String, List<Counter>> COUNTERS = new ConcurrentHashMap<>();

    static void forget() {
        COUNTERS.clear();
    }

    /** The rows read. A folded scan gives fewer, and the free source counts only what it gives. */
    static long sourceRows() {
        return Math.max(sum("numRecordsIn"), sum("numRecordsOut"));
    }

    static long sum(String name) {
        return COUNTERS.getOrDefault(name, List.of()).stream().mapToLong(Counter::getCount).sum();
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        String operator = group.getAllVariables().getOrDefault("<operator_name>", "");
        // Both connectors register this gauge when they are given a split.
        if (name.equals("currentOffset")) {
            Run.current().firstSplit.compareAndSet(null, new Clocks());
        }
        if (metric instanceof Counter
                && (operator.startsWith("Source: ") || name.equals("nativeRowsWritten"))) {
            COUNTERS.computeIfAbsent(name, unused -> new CopyOnWriteArrayList<>())
                    .add((Counter) metric);
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        // A bounded job's counters are read after it has ended.
    }

    @Override
    public MetricReporter createMetricReporter(Properties properties) {
        return this;
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
}
