package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.KeyedBids;
import io.flussnative.cluster.FlussCluster;

/** A streaming read of a primary-key table that is all in its KV snapshots. */
class Bootstrap extends ColdScan {
    @Override
    Dataset dataset(long size, int seed) {
        return new KeyedBids("keyed_bids", 2 * size, seed);
    }

    @Override
    public void load(Bench bench) throws Exception {
        loadIntoSnapshots(bench, dataset(bench));
    }

    static void loadIntoSnapshots(Bench bench, Dataset dataset) throws Exception {
        FlussCluster cluster = bench.clusters().cluster(dataset.home());
        cluster.setSnapshotsPaused(false);
        bench.tables(dataset).load(dataset);
        bench.tables(dataset).awaitSnapshots(dataset);
        cluster.setSnapshotsPaused(true);
    }
}
