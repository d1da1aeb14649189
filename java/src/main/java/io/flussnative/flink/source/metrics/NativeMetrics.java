package io.flussnative.flink.source.metrics;

import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** Our own metrics, in the source's group {@code fluss.native}. */
@Internal
public final class NativeMetrics {
    public final Counter nativeSplits;
    public final Counter fallbackSplits;
    public final Counter nativeRows;
    public final Counter fallbackRows;
    public final Counter deferredRows;
    public final Counter fallbacks;
    final Counter bytesFetched;
    volatile long bytesHeld;
    volatile long cpuNanos;

    /** {@code fallbackRows} is passed in, as a scan that falls back whole has a count already. */
    public NativeMetrics(MetricGroup source, Counter fallbackRows) {
        MetricGroup group = source.addGroup("fluss").addGroup("native");
        this.nativeSplits = group.counter("nativeSplits");
        this.fallbackSplits = group.counter("fallbackSplits");
        this.nativeRows = group.counter("nativeRows");
        this.fallbackRows = group.counter("fallbackRows", fallbackRows);
        this.deferredRows = group.counter("deferredRows");
        this.fallbacks = group.counter("fallbacks");
        this.bytesFetched = group.counter("bytesFetched");
        group.gauge("nativeBytesHeld", () -> bytesHeld);
        group.gauge("nativeCpuTime", () -> cpuNanos);
    }
}
