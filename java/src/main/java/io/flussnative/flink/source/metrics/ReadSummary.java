package io.flussnative.flink.source.metrics;

import io.flussnative.flink.stock.TaskAccumulators;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A reader's last word: who has read how many rows, and why stock code has. It goes to the log, and
 * to the task's accumulators, which unlike metrics outlast the job.
 */
@Internal
public final class ReadSummary {
    private static final Logger LOG = LoggerFactory.getLogger(ReadSummary.class);

    /** A reason can name a file, so that each split has another. */
    private static final int MOST_REASONS = 5;

    private final SourceReaderContext context;
    private final String table;
    private final NativeMetrics metrics;
    private final Map<String, Long> timesByReason = new LinkedHashMap<>();

    public ReadSummary(SourceReaderContext context, String table, NativeMetrics metrics) {
        this.context = context;
        this.table = table;
        this.metrics = metrics;
    }

    public void noteFallback(String reason) {
        boolean hasRoom = timesByReason.size() < MOST_REASONS || timesByReason.containsKey(reason);
        timesByReason.merge(hasRoom ? reason : "other reasons", 1L, Long::sum);
        metrics.fallbacks.inc();
    }

    public void publish() {
        long nativeRows = metrics.nativeRows.getCount();
        long fallbackRows = metrics.fallbackRows.getCount();
        long cpuMillis = TimeUnit.NANOSECONDS.toMillis(metrics.cpuNanos);
        String totals =
                "Finished reading {}: {} rows by native code, {} by stock code; native CPU time: {} ms";
        if (timesByReason.isEmpty()) {
            LOG.info(totals, table, nativeRows, fallbackRows, cpuMillis);
        } else {
            LOG.warn(
                    totals + ". The reasons, and how often each came: {}",
                    table,
                    nativeRows,
                    fallbackRows,
                    cpuMillis,
                    timesByReason);
        }
        Map<String, Long> counts = new LinkedHashMap<>();
        String prefix = "fluss.native " + table + " ";
        counts.put(prefix + "nativeRows", nativeRows);
        counts.put(prefix + "fallbackRows", fallbackRows);
        counts.put(prefix + "nativeCpuTime", metrics.cpuNanos);
        timesByReason.forEach(
                (reason, times) -> counts.put(prefix + "fallbacks: " + reason, times));
        TaskAccumulators.add(context, counts);
    }
}
