package io.flussnative.flink.lookup;

import io.flussnative.flink.NativeReadRequiredException;
import io.flussnative.flink.jni.Activity;
import io.flussnative.flink.jni.NativeLibrary;
import io.flussnative.flink.jni.NativeReader;
import io.flussnative.flink.jni.ReaderDescriptor;
import io.flussnative.flink.options.ClientOptionGate;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.options.TypeGate;
import io.flussnative.flink.plan.ScanPlan;
import io.flussnative.flink.source.JobSettings;
import io.flussnative.flink.stock.lookup.StockLookup;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.apache.flink.metrics.groups.CacheMetricGroup;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.types.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cache of {@code 'lookup.cache' = 'FULL'}: the whole table, in native memory.
 *
 * <p>Flink takes it for a partial cache. So it asks the servers for whatever this does not answer,
 * gives the subtasks of a join on one TaskManager the same instance, and closes that after the last
 * of them. It also leaves the cache out of a delta join, in which a row that came late would be
 * lost.
 */
@Internal
public final class FullCache implements LookupCache {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(FullCache.class);

    /** Flink shares caches that serialize alike, even between jobs. */
    private final String id = UUID.randomUUID().toString();

    private final StockLookup lookup;
    private final JobSettings job;

    private transient CachedColumns columns;
    private transient Counter hits;
    private transient Counter misses;

    /** Null if it could not be started. */
    @Nullable private transient CachedTable table;

    @Nullable private transient volatile String refusal;

    public FullCache(StockLookup lookup, JobSettings job) {
        this.lookup = lookup;
        this.job = job;
    }

    /** Fails if it is known by now that the join will ask the servers. */
    public static void admit(RowType columnsRead, Configuration client) throws Fallback {
        TypeGate.check(columnsRead);
        ClientOptionGate.check(client);
    }

    @Override
    public void open(CacheMetricGroup metrics) {
        long start = System.nanoTime();
        startOnce(metrics.getAllVariables().getOrDefault("<job_id>", id));
        metrics.hitCounter(hits);
        metrics.missCounter(misses);
        metrics.numCachedRecordsGauge(gauge(it -> it.cachedRows));
        metrics.numCachedBytesGauge(gauge(it -> it.cachedBytes));
        metrics.gauge("pendingChanges", gauge(it -> it.pendingChanges));
        metrics.gauge("stalenessMillis", gauge(it -> it.stalenessMillis));
        if (table != null) {
            awaitLoaded(table, start);
        }
        enforceMode();
    }

    private synchronized void startOnce(String jobId) {
        if (hits != null) {
            return;
        }
        hits = new ThreadSafeSimpleCounter();
        misses = new ThreadSafeSimpleCounter();
        columns = new CachedColumns(lookup, job.padsStrings);
        ScanPlan plan = columns.plan();
        try {
            admit(plan.columns(), lookup.config);
            NativeLibrary.load(job.options.libraryDirectory());
            table =
                    new CachedTable(
                            new ReaderDescriptor(
                                    jobId,
                                    lookup.table,
                                    plan,
                                    lookup.config,
                                    job.options,
                                    Map.of(),
                                    false,
                                    0),
                            columns.descriptor(job.options.lookupMemoryBytes()),
                            lookup.config,
                            this::refuse);
        } catch (Fallback fallback) {
            refuse(fallback.reason());
        }
    }

    private void awaitLoaded(CachedTable loading, long start) {
        NativeReader.Readiness readiness;
        try {
            readiness = loading.awaitLoaded(start);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FlinkRuntimeException("Interrupted while loading " + lookup.table, e);
        }
        if (readiness == NativeReader.Readiness.READY) {
            LOG.info(
                    "Cached {} natively after {} ms: {} rows in {} bytes",
                    lookup.table,
                    TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
                    loading.figures().cachedRows,
                    loading.figures().cachedBytes);
        } else if (readiness == NativeReader.Readiness.STALLED) {
            LOG.warn(
                    "Look-ups in {} ask the servers for now: its cache has loaded nothing within 'client.request-timeout'",
                    lookup.table);
        }
    }

    private void refuse(String reason) {
        LOG.warn("Look-ups in {} ask the servers: {}", lookup.table, reason);
        refusal = reason;
    }

    private void enforceMode() {
        if (refusal != null && job.options.mode() == NativeOptions.Mode.REQUIRE) {
            throw new NativeReadRequiredException(lookup.table.toString(), refusal);
        }
    }

    private Gauge<Long> gauge(ToLongFunction<Activity> figure) {
        return () -> table == null ? 0 : figure.applyAsLong(table.figures());
    }

    @Nullable
    @Override
    public Collection<RowData> getIfPresent(RowData key) {
        List<RowData> rows = table == null ? null : columns.lookUp(table.reader, key);
        if (rows == null) {
            enforceMode();
        }
        (rows == null ? misses : hits).inc();
        return rows;
    }

    /** The servers' answers are not kept, since only the changelog says when a row changes. */
    @Nullable
    @Override
    public Collection<RowData> put(RowData key, Collection<RowData> rows) {
        return null;
    }

    /** Flink's look-up joins never call this. */
    @Override
    public void invalidate(RowData key) {
        throw new UnsupportedOperationException("Only the changelog changes a full cache.");
    }

    @Override
    public long size() {
        return gauge(it -> it.cachedRows).getValue();
    }

    @Override
    public void close() {
        if (table != null) {
            table.close();
        }
    }
}
