package io.flussnative.flink.source;

import io.flussnative.flink.NativeReadException;
import io.flussnative.flink.options.FallbackReporter;
import io.flussnative.flink.row.StockRowAdapter;
import io.flussnative.flink.source.enumerator.SnapshotMergeSplit;
import io.flussnative.flink.source.fallback.StockFetcher;
import io.flussnative.flink.source.fallback.StockReader;
import io.flussnative.flink.source.fallback.StockRefusal;
import io.flussnative.flink.source.fallback.StockSplitReader;
import io.flussnative.flink.source.metrics.ReadSummary;
import io.flussnative.flink.source.metrics.ReaderMetrics;
import io.flussnative.flink.stock.ScanTraits;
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
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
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
    private final Feed<T> nativeRows;
    private final SharedWatermark watermark;

    /**
     * False if the whole scan has fallen back, which is then reported once and not for each split.
     */
    private final boolean isNative;

    /** The reader ends after so many rows. */
    private final long limit;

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

    /** A failure that waits for its cause. Nothing is emitted any more. */
    @Nullable private CompletableFuture<NativeReadException> failure;

    /** With a {@code refusal}, which says why, stock code reads every split. */
    NativeSourceReader(
            SourceReaderContext context,
            Feeds<T> feeds,
            StockRowAdapter stockRows,
            long limit,
            SharedWatermark watermark,
            FallbackReporter reporter,
            @Nullable String refusal) {
        this.feeds = feeds;
        this.context = context;
        this.reporter = reporter;
        this.table = feeds.table();
        this.limit = limit;
        this.watermark = watermark;
        watermark.wakeReaderBy(availability::signal);
        this.isNative = refusal == null;
        this.stockRows = stockRows;
        this.metrics =
                new ReaderMetrics(
                        context.metricGroup(),
                        table,
                        feeds.clientId(),
                        () ->
                                splits.values().stream()
                                        .mapToLong(ActiveSplit::pendingRecords)
                                        .sum());
        this.summary = new ReadSummary(context, table.toString(), metrics.ours);
        this.stockHistory = stockFeed(() -> feeds.stockHistory(metrics), this::historyFinished);
        this.stockRest = stockFeed(() -> feeds.stockRest(metrics, "fallback"), this::finish);
        if (!isNative) {
            summary.noteFallback(refusal);
        }
        // Last, so that no failure here leaves a native reader open.
        this.nativeRows =
                isNative
                        ? feeds.nativeRows(metrics, availability, new NativeEndings())
                        : Feed.refusing(refusal, new NativeEndings());
    }

    private StockFeed<T> stockFeed(Supplier<StockReader> opener, Consumer<ActiveSplit> onFinished) {
        return new StockFeed<>(
                new StockFetcher(opener, availability::signal),
                feeds.emitter(),
                metrics,
                watermark,
                onFinished);
    }

    @Override
    public void start() {
        nativeRows.start();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
        if (failure != null) {
            if (failure.isDone()) {
                throw failure.join();
            }
            return InputStatus.NOTHING_AVAILABLE;
        }
        try {
            return poll(output);
        } catch (NativeReadException e) {
            if (e.kind() != NativeReadException.Kind.TABLE_GONE
                    || e.getCause() != null
                    || splits.isEmpty()) {
                throw e;
            }
            SourceSplitBase any = splits.values().iterator().next().assigned;
            failure = StockRefusal.asCauseOf(e, () -> feeds.stockRest(metrics, "check"), any);
            return InputStatus.NOTHING_AVAILABLE;
        }
    }

    private InputStatus poll(ReaderOutput<T> output) throws Exception {
        // An event from the enumerator that found the task finished would fail the job.
        if (limit != ScanTraits.NO_LIMIT && noMoreSplits && metrics.rowsRead() >= limit) {
            return InputStatus.END_OF_INPUT;
        }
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
        watermark.confirm();
        nativeRows.watch();
        return InputStatus.NOTHING_AVAILABLE;
    }

    private boolean advance(ReaderOutput<T> output) throws Exception {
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
        return failure == null ? availability.future() : failure.thenRun(() -> {});
    }

    @Override
    public void addSplits(List<SourceSplitBase> added) {
        if (isNative) {
            metrics.splitsAdded();
        }
        Counter counter = isNative ? metrics.ours.nativeSplits : metrics.ours.fallbackSplits;
        for (SourceSplitBase assigned : added) {
            ActiveSplit split = new ActiveSplit(assigned);
            LOG.info(
                    "Added split {} of {} in phase {}: {}",
                    split.id(),
                    table,
                    split.phase,
                    split.position());
            splits.put(split.id(), split);
            watermark.update(split);
            changed.add(split);
            if (split.hasLogPhase()) {
                metrics.trackOffset(split.bucket(), () -> split.currentOffset);
            }
            switch (split.phase) {
                case NATIVE_HISTORY:
                    nativeHistory.add(split);
                    counter.inc();
                    break;
                case NATIVE_LOG:
                    counter.inc();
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
        split.fallbackReason = reason;
        if (isNative) {
            reporter.fallBack(reason + " (split " + split.id() + ")");
            summary.noteFallback(reason);
            metrics.ours.fallbackSplits.inc();
        }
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
        watermark.update(split);
        changed.add(split);
        markSplitsChanged();
    }

    private void finish(ActiveSplit split) {
        LOG.info("Finished split {} of {}", split.id(), table);
        remove(split);
    }

    private void remove(ActiveSplit split) {
        splits.remove(split.id());
        watermark.remove(split);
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
        partitions.keySet().forEach(metrics::forgetPartition);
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
        } finally {
            // The native feed reports its last figures as it closes.
            summary.publish();
        }
    }

    private final class NativeEndings implements Feed.Endings {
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
            Long partition = split.bucket().getPartitionId();
            if (splits.values().stream()
                    .noneMatch(it -> partition.equals(it.bucket().getPartitionId()))) {
                metrics.forgetPartition(partition);
            }
            reportUnsubscribed(Set.of(split.bucket()));
        }

        @Override
        public void handedOver(ActiveSplit split, String reason) {
            if (split.assigned instanceof SnapshotMergeSplit) {
                throw new NativeReadException(
                        NativeReadException.Kind.UNSUPPORTED,
                        String.format(
                                "table %s: the lake lacks %s, and stock code cannot read its KV snapshot in batch mode. Read the table after the next round of tiering, or use the jar for connector 1.0.0. It is not native because: %s",
                                table, split.bucket(), reason));
            }
            fallBack(split, reason);
            nativeHistory.remove(split);
            String position = split.position();
            SourceSplitBase rest = split.handOver();
            watermark.update(split);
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
