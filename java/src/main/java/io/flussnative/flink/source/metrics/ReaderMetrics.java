package io.flussnative.flink.source.metrics;

import io.flussnative.flink.jni.Activity;
import io.flussnative.flink.stock.MetricGroups;
import io.flussnative.flink.stock.StockMetrics;
import io.flussnative.flink.stock.StockVersion;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.fluss.client.metrics.ScannerMetricGroup;
import org.apache.fluss.flink.metrics.FlinkMetricRegistry;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.rpc.metrics.ClientMetricGroup;

/** The metrics of one reader: Flink's standard ones, stock's under their names, and ours. */
@Internal
public final class ReaderMetrics implements StockMetrics {
    public final NativeMetrics ours;

    private final SourceReaderMetricGroup group;
    private final Counter recordsIn;
    private final Supplier<ScannerMetricGroup> scannerFactory;
    @Nullable private ScannerMetricGroup scanner;
    private volatile long fetchLagMillis = -1;
    private boolean hasFetchLag;
    private long lastPollEndMillis;
    private volatile LongSupplier stockPendingRecords = () -> 0;

    public ReaderMetrics(
            SourceReaderMetricGroup group,
            TablePath table,
            String clientId,
            LongSupplier nativePendingRecords) {
        this.group = group;
        this.ours = new NativeMetrics(group, new SimpleCounter());
        this.recordsIn = group.getIOMetricGroup().getNumRecordsInCounter();
        // Stock's own classes, so that names, scopes and types cannot drift from stock's.
        this.scannerFactory =
                () -> {
                    ScannerMetricGroup scanner =
                            new ScannerMetricGroup(
                                    new ClientMetricGroup(new FlinkMetricRegistry(group), clientId),
                                    table);
                    StockVersion.completeScannerMetrics(scanner, nativePendingRecords);
                    return scanner;
                };
        group.setPendingRecordsGauge(
                () -> nativePendingRecords.getAsLong() + stockPendingRecords.getAsLong());
    }

    @Override
    public SourceReaderMetricGroup group() {
        return group;
    }

    /** As in stock, the scanner's metrics appear only on readers that have a split. */
    public synchronized void splitsAdded() {
        if (scanner == null) {
            scanner = scannerFactory.get();
        }
    }

    public void countNativeRows(long count) {
        recordsIn.inc(count);
        ours.nativeRows.inc(count);
    }

    public long rowsRead() {
        return recordsIn.getCount();
    }

    public void countFallbackRow() {
        recordsIn.inc();
        ours.fallbackRows.inc();
    }

    /** Registers the gauge of the offset of the bucket's last emitted row. */
    public void trackOffset(TableBucket bucket, LongSupplier offset) {
        MetricGroup reader = readerGroup();
        if (bucket.getPartitionId() != null) {
            reader = reader.addGroup("partition", bucket.getPartitionId().toString());
        }
        reader.addGroup("bucket", Integer.toString(bucket.getBucket()))
                .gauge("currentOffset", offset::getAsLong);
    }

    /** Removes the gauges of a dropped partition, each of which keeps its split alive. */
    public void forgetPartition(long id) {
        MetricGroups.remove(readerGroup(), "partition", Long.toString(id));
    }

    private MetricGroup readerGroup() {
        return group.addGroup("fluss").addGroup("reader");
    }

    /** As in stock, the gauge appears with its first value. */
    @Override
    public synchronized void reportFetchLag(long millis) {
        fetchLagMillis = millis;
        if (!hasFetchLag) {
            hasFetchLag = true;
            group.gauge("currentFetchEventTimeLag", () -> fetchLagMillis);
        }
    }

    @Override
    public void setStockPendingRecords(LongSupplier pendingRecords) {
        stockPendingRecords = pendingRecords;
    }

    /** A poll, in stock's terms, lasts from asking for a batch to getting one or giving up. */
    public synchronized void recordPoll(long startMillis, long endMillis) {
        if (scanner == null) {
            return;
        }
        scanner.recordPollStart(Math.max(startMillis, lastPollEndMillis));
        scanner.recordPollEnd(endMillis);
        lastPollEndMillis = endMillis;
    }

    /** A wait that found nothing, which shows that the reader is idle and not stuck. */
    public void recordIdlePoll(long durationMillis) {
        long now = System.currentTimeMillis();
        recordPoll(now - durationMillis, now);
    }

    public synchronized void record(Activity activity) {
        if (scanner == null) {
            return;
        }
        ours.bytesHeld = activity.bytesHeld;
        // The task and the watcher both report, so the later report can be the older one.
        ours.cpuNanos = Math.max(ours.cpuNanos, activity.cpuNanos);
        long bytes = activity.fetchedBytes + activity.remoteBytes;
        ours.bytesFetched.inc(bytes);
        group.getIOMetricGroup().getNumBytesInCounter().inc(bytes);
        scanner.remoteFetchRequestCount().inc(activity.remoteRequests);
        scanner.remoteFetchBytes().inc(activity.remoteBytes);
        scanner.remoteFetchErrorCount().inc(activity.remoteFailures);
        if (activity.fetchRequests > 0) {
            scanner.fetchRequestCount().inc(activity.fetchRequests);
            scanner.updateFetchLatency(activity.lastFetchLatencyMillis);
            Arrays.stream(activity.replySizes).forEach(scanner.bytesPerRequest()::update);
        }
    }

    public void readerClosed() {
        ours.bytesHeld = 0;
    }
}
