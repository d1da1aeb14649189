package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Dataset.Home;
import io.flussnative.bench.data.LakeBids.Layout;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Every scenario by name, in the order of a full run. */
public final class Scenarios {
    private Scenarios() {}

    public static Map<String, Scenario> all() {
        Map<String, Scenario> all = new LinkedHashMap<>();
        Map<String, Supplier<BidQuery>> modelled = new LinkedHashMap<>();
        modelled.put("q0", PassThrough::new);
        modelled.put("q1", CurrencyConversion::new);
        modelled.put("q2", Selection::new);
        Map<String, Supplier<? extends Backlog>> nexmark = new LinkedHashMap<>(modelled);
        nexmark.putAll(NexmarkQuery.all());
        nexmark.forEach(
                (name, query) -> {
                    all.put(name, query.get());
                    all.put(name + "-reuse", query.get().with("pipeline.object-reuse", "true"));
                });
        all.put(
                "planning",
                new Planning(
                        nexmark.values().stream()
                                .<Backlog>map(Supplier::get)
                                .collect(Collectors.toList())));
        modelled.forEach(
                (name, query) ->
                        all.put(name + "-remote", query.get().from(Home.SHORT_REMOTE_SEGMENTS)));
        modelled.forEach((name, query) -> all.put(name + "-lake", query.get().from(Home.PAIMON)));
        List.of(ShopJob.CLEAN, ShopJob.CLEAN_JSON)
                .forEach(it -> all.put(it.toString(), new Pipeline(it, false)));
        List.of(ShopJob.values()).forEach(it -> all.put("pipeline-" + it, new Pipeline(it, true)));
        all.put("sink", new SinkAlone(false));
        all.put("sink-quiet", new SinkAlone(true));
        all.put("look-up", LookupJoin.withDefaults());
        all.put("look-up-sync", LookupJoin.synchronous());
        all.put("look-up-quiet", new QuietLookups());
        all.put("full-cache", LookupJoin.fullCache(0.25, true));
        all.put("full-cache-sync", LookupJoin.fullCache(0.25, false));
        all.put("full-cache-large", LookupJoin.fullCache(2.5, true));
        all.put("filter", new RareRows());
        all.put("buckets-4", new ManyBuckets(4));
        all.put("buckets-1000", new ManyBuckets(1000));
        all.put("changelog", new Changelog());
        all.put("small-batches", new SmallBatches());
        all.put("uneven", new UnevenBacklog());
        all.put("quiet", new QuietStream(Map.of()));
        // The default wait of 500 ms would hide a delay of a few milliseconds.
        all.put(
                "quiet-short-wait",
                new QuietStream(Map.of("client.scanner.log.fetch.wait-max-time", "5ms")));
        all.put("remote-replay", new RemoteReplay());
        all.put("remote-glimpse", new RemoteGlimpse());
        all.put("remote-pause", new RemotePause());
        all.put("bootstrap", new Bootstrap());
        all.put("batch-merge", new BatchMerge());
        all.put("paimon-merge", new LakeMerge(Home.PAIMON, Layout.COMPACTED, 1));
        all.put("paimon-column", new LakeColumn());
        all.put("paimon-filter", new LakeFilter());
        all.put("paimon-aggregate", LakeAggregate.inAThousandGroups());
        all.put("paimon-many-groups", LakeAggregate.byAuction());
        all.put(
                "kernel",
                new KernelScan(
                        new LakeMerge(Home.PAIMON, Layout.COMPACTED, 1),
                        "id,auction,bidder,price,url,dateTime,extra"));
        all.put("kernel-column", new KernelScan(new LakeColumn(), "price"));
        all.put("python-arrow", PythonRead.toArrow());
        all.put("python-batches", PythonRead.toBatches(PythonRead.union()));
        all.put("python-batches-log", PythonRead.toBatches(new ManyBuckets(4)));
        all.put("python-duckdb", PythonRead.duckDb());
        all.put("python-log", PythonRead.log());
        all.put("paimon-long-tail", new LakeMerge(Home.PAIMON, Layout.COMPACTED, 10));
        all.put("paimon-uncompacted", new LakeMerge(Home.PAIMON, Layout.UNCOMPACTED, 1));
        all.put("paimon-log", new LakeLog(Home.PAIMON));
        all.put("paimon-s3", new DistantLake());
        all.put("paimon-hdfs", new LakeMerge(Home.PAIMON_ON_HDFS, Layout.UNCOMPACTED, 1));
        all.put("iceberg-merge", new LakeMerge(Home.ICEBERG, Layout.UNCOMPACTED, 1));
        all.put("iceberg-log", new LakeLog(Home.ICEBERG));
        return Collections.unmodifiableMap(all);
    }

    /**
     * The names that match a pattern, in the order of a full run. Some scenarios share a lake
     * table, whose tail only grows, and is tiered along with any table that is loaded later.
     */
    public static List<String> matching(List<String> patterns) {
        Set<String> names = all().keySet();
        for (String pattern : patterns) {
            if (names.stream().noneMatch(name -> name.matches(pattern))) {
                throw new IllegalArgumentException(
                        "No scenario " + pattern + "; the scenarios are " + names);
            }
        }
        return names.stream()
                .filter(name -> patterns.stream().anyMatch(name::matches))
                .collect(Collectors.toList());
    }
}
