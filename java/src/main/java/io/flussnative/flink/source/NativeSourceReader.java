package io.flussnative.flink.source;

import io.flussnative.flink.NativeReadException;
import io.flussnative.flink.row.StockRowAdapter;
import io.flussnative.flink.scan.FallbackReporter;
import io.flussnative.flink.source.fallback.StockSplitReader;
import io.flussnative.flink.source.metrics.ReadSummary;
import io.flussnative.flink.source.metrics.ReaderMetrics;
import io.flussnative.flink.stock.StockScan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import javax.annotation.Nullable;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.flink.source.event.FinishedKvSnapshotConsumeEvent;
import org.apache.fluss.flink.source.event.PartitionBucketsUnsubscribedEvent;
import org.apache.fluss.flink.source.event.PartitionsRemovedEvent;
import org.apache.fluss.flink.source.split.SourceSplitBase;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TablePath;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Routes each split to the native reader or to stock code, and speaks stock's protocol to stock's
 * enumerator. The task thread takes batches straight from the native queue, with no thread in
 * between.
 */
final class NativeSourceReader<T> implements SourceReader<T, SourceSplitBase> {
    private static final Logger LOG = LoggerFactory.getLogger(NativeSourceReader.class);

    private final SourceReaderContext context;
    private final FallbackReporter reporter;
    private final ReaderMetrics metrics;
    private final ReadSummary summary;
    private final Feeds<T> feeds;
    private final TablePath table;
    private final StockRowAdapter stockRows;
    private final Availability availability = new Availability();

    /** A gauge reads this map from another thread. */
    private final Map<String, ActiveSplit> splits = new ConcurrentHashMap<>();

    /** They are read one at a time, as in stock, so each has the whole budget. */
    private final Set<ActiveSplit> nativeHistory = new LinkedHashSet<>();

    private final StockFeed<T> stockHistory;
    private final StockFeed<T> stockRest;
    private final NativeFeed<T> nativeRows;
    private final Set<TableBucket> reportedSnapshots = new HashSet<>();
    private final List<String> outputsToRelease = new ArrayList<>();

    /**
     * Set instead of acting at once, since Flink may pause a split from inside a row's emission.
     */
    private boolean splitsChanged;

    /**
     * Only these are looked at again, so that the work for a split does not grow with their number.
     */
    private final Set<ActiveSplit> changed = new LinkedHashSet<>();

    private boolean heldHistory;

    private boolean noMoreSplits;

    NativeSourceReader(SourceReaderContext context, AdmittedScan<T> read, FallbackReporter reporter)
            throws Exception {
        StockScan<T> scan = read.stock;
        this.context = context;
        this.reporter = reporter;
        this.table = scan.table;
        this.stockRows = new StockRowAdapter(read.plan);
        this.metrics =
                new ReaderMetrics(
                        context.metricGroup(),
                        scan.table,
                        scan.config.get(ConfigOptions.CLIENT_ID),
                        () ->
                                splits.values().stream()
                                        .mapToLong(ActiveSplit::pendingRecords)
                                        .sum());
        this.summary = new ReadSummary(context, table.toString(), metrics.ours);
        this.feeds = new Feeds<>(context, scan, metrics, availability);
        this.stockHistory = feeds.stockHistory(this::historyFinished);
        this.stockRest = feeds.stockRest(this::finish);
        // Last, so that no failure here leaves a native reader open.
        this.nativeRows = feeds.nativeRows(read, new NativeEndings());
    }

    @Override
    public void start() {
        nativeRows.start();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) throws IOException {
        try {
            return poll(output);
        } catch (NativeReadException e) {
            if (e.kind() == NativeReadException.Kind.TABLE_GONE && e.getCause() == null) {
                splits.values().stream()
                        .findAny()
                        .flatMap(feeds::stockRefusal)
                        .ifPresent(e::initCause);
            }
            throw e;
        }
    }

    private InputStatus poll(ReaderOutput<T> output) throws IOException {
        if (advance(output)) {
            return InputStatus.MORE_AVAILABLE;
        }
        if (noMoreSplits && splits.isEmpty()) {
            return InputStatus.END_OF_INPUT;
        }
        availability.reset();
        if (advance(output)) {
            availability.signal();
            return InputStatus.MORE_AVAILABLE;
        }
        nativeRows.watch();
        return InputStatus.NOTHING_AVAILABLE;
    }

    private boolean advance(ReaderOutput<T> output) throws IOException {
        if (splitsChanged) {
            applySplitChanges(output);
        }
        StockFeed<T> stock = holdsHistory() ? stockHistory : stockRest;
        // $binlog joins the halves of an update, so no row of the other side may part them.
        if (stock.isInsideAnUpdate()) {
            return stock.advance(stockRows.before(output));
        }
        // Both get a turn, so that neither starves the other.
        return nativeRows.advance(output)
                | (!stock.isEmpty() && stock.advance(stockRows.before(output)));
    }

    /** As in stock, log rows wait for all history, which their watermark would make late. */
    private boolean holdsHistory() {
        return !nativeHistory.isEmpty() || !stockHistory.isEmpty();
    }

    private void applySplitChanges(ReaderOutput<T> output) {
        splitsChanged = false;
        List<String> ended = List.copyOf(outputsToRelease);
        outputsToRelease.clear();
        ended.forEach(output::releaseOutputForSplit);
        if (heldHistory != holdsHistory()) {
            heldHistory = !heldHistory;
            changed.addAll(splits.values());
        }
        ActiveSplit nextInHistory =
                nativeHistory.isEmpty() ? null : nativeHistory.iterator().next();
        if (nextInHistory != null) {
            changed.add(nextInHistory);
        }
        List<ActiveSplit> inOrder = new ArrayList<>(changed);
        // Clearing takes as long as the set was ever large, and removing does not.
        inOrder.forEach(changed::remove);
        inOrder.sort(ActiveSplit.OLDEST_PARTITION_FIRST);
        for (ActiveSplit split : inOrder) {
            boolean logIsDue = split.phase == ActiveSplit.Phase.NATIVE_LOG && !split.paused;
            if (heldHistory ? split == nextInHistory : logIsDue) {
                nativeRows.run(split);
            } else {
                nativeRows.suspend(split);
            }
        }
    }

    private void markSplitsChanged() {
        splitsChanged = true;
        availability.signal();
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return availability.future();
    }

    @Override
    public void addSplits(List<SourceSplitBase> added) {
        metrics.splitsAdded();
        for (SourceSplitBase assigned : added) {
            ActiveSplit split = new ActiveSplit(assigned);
            LOG.info(
                    "Added split {} of {} in phase {}: {}",
                    split.id(),
                    table,
                    split.phase,
                    split.position());
            splits.put(split.id(), split);
            changed.add(split);
            if (split.hasLogPhase()) {
                metrics.trackOffset(split.bucket(), () -> split.currentOffset);
            }
            switch (split.phase) {
                case NATIVE_HISTORY:
                    nativeHistory.add(split);
                    metrics.ours.nativeSplits.inc();
                    break;
                case NATIVE_LOG:
                    metrics.ours.nativeSplits.inc();
                    break;
                default:
                    fallBack(
                            split,
                            "'client.scanner.kv.batch-strategy' = 'server-scan' runs on stock code");
                    stockRest.add(split, assigned);
            }
        }
        markSplitsChanged();
    }

    private void fallBack(ActiveSplit split, String reason) {
        reporter.fallBack(reason + " (split " + split.id() + ")");
        split.fallbackReason = reason;
        summary.noteFallback(reason);
        metrics.ours.fallbackSplits.inc();
    }

    private void historyFinished(ActiveSplit split) {
        if (!split.finishHistory()) {
            finish(split);
            return;
        }
        LOG.info(
                "Split {} of {} has read its history, and goes on with the log: {}",
                split.id(),
                table,
                split.position());
        changed.add(split);
        markSplitsChanged();
    }

    private void finish(ActiveSplit split) {
        LOG.info("Finished split {} of {}", split.id(), table);
        remove(split);
    }

    private void remove(ActiveSplit split) {
        splits.remove(split.id());
        changed.remove(split);
        nativeHistory.remove(split);
        outputsToRelease.add(split.id());
        markSplitsChanged();
    }

    /**
     * Only native log splits pause. History is read one split at a time, so pausing it would stop
     * the very splits that the watermark is waiting for.
     */
    @Override
    public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
        toPause.forEach(id -> setPaused(splits.get(id), true));
        toResume.forEach(id -> setPaused(splits.get(id), false));
        markSplitsChanged();
    }

    private void setPaused(@Nullable ActiveSplit split, boolean paused) {
        if (split != null) {
            split.paused = paused;
            changed.add(split);
        }
    }

    @Override
    public void notifyNoMoreSplits() {
        noMoreSplits = true;
        availability.signal();
    }

    @Override
    public List<SourceSplitBase> snapshotState(long checkpointId) {
        List<SourceSplitBase> state = new ArrayList<>();
        Set<TableBucket> consumedSnapshots = new HashSet<>();
        for (ActiveSplit active : splits.values()) {
            SourceSplitBase split = active.checkpoint();
            state.add(split);
            if (split.isHybridSnapshotLogSplit()
                    && split.asHybridSnapshotLogSplit().isSnapshotFinished()
                    && reportedSnapshots.add(active.bucket())) {
                consumedSnapshots.add(active.bucket());
            }
        }
        if (!consumedSnapshots.isEmpty()) {
            // The enumerator releases their lease when this checkpoint completes.
            context.sendSourceEventToCoordinator(
                    new FinishedKvSnapshotConsumeEvent(checkpointId, consumedSnapshots));
        }
        return state;
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof PartitionsRemovedEvent) {
            removePartitions(((PartitionsRemovedEvent) event).getRemovedPartitions());
        }
    }

    private void removePartitions(Map<Long, String> partitions) {
        Set<TableBucket> unsubscribed = new HashSet<>();
        Set<ActiveSplit> dropped = new HashSet<>();
        for (ActiveSplit split : splits.values()) {
            if (!partitions.containsKey(split.bucket().getPartitionId())) {
                continue;
            }
            // The lake outlives the partition, so its rows are still read.
            boolean readingLake = split.isInHistory() && split.assigned.isLakeSplit();
            if (!readingLake) {
                dropped.add(split);
            }
            if (!readingLake || split.hasLogPhase()) {
                unsubscribed.add(split.bucket());
            }
            split.partitionDropped = true;
        }
        stockHistory.removePartitions(partitions, dropped);
        stockRest.removePartitions(partitions, dropped);
        dropped.forEach(
                split ->
                        LOG.info(
                                "Giving up split {}: the enumerator says that its partition was dropped",
                                split.id()));
        dropped.forEach(nativeRows::halt);
        dropped.forEach(this::remove);
        reportUnsubscribed(unsubscribed);
    }

    private void reportUnsubscribed(Set<TableBucket> buckets) {
        reportedSnapshots.removeAll(buckets);
        context.sendSourceEventToCoordinator(new PartitionBucketsUnsubscribedEvent(buckets));
    }

    @Override
    public void close() throws IOException {
        try (stockHistory;
                stockRest;
                nativeRows) {
            splits.clear();
            summary.publish();
        }
    }

    private final class NativeEndings implements NativeFeed.Endings {
        @Override
        public void finished(ActiveSplit split) {
            if (nativeHistory.remove(split)) {
                historyFinished(split);
            } else {
                finish(split);
            }
        }

        @Override
        public void partitionDropped(ActiveSplit split) {
            LOG.warn(
                    "Giving up split {}: the servers have said for longer than 'client.request-timeout' that its partition does not exist",
                    split.id());
            remove(split);
            reportUnsubscribed(Set.of(split.bucket()));
        }

        @Override
        public void handedOver(ActiveSplit split, String reason) {
            fallBack(split, reason);
            nativeHistory.remove(split);
            String position = split.position();
            SourceSplitBase rest = split.handOver();
            LOG.info(
                    "Handed split {} of {} over, to phase {}: {}",
                    split.id(),
                    table,
                    split.phase,
                    position);
            if (split.phase == ActiveSplit.Phase.STOCK_HISTORY) {
                stockHistory.add(split, rest);
            } else if (StockSplitReader.isEmpty(rest)) {
                finish(split);
            } else {
                stockRest.add(split, rest);
            }
            markSplitsChanged();
        }
    }
}
