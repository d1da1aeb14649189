package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.LakeBids;
import io.flussnative.bench.data.Tables;
import io.flussnative.bench.report.Comparison;

/** A streaming read of a log table, all but the last hundredth of which is in a lake. */
final class LakeLog extends ColdScan {
    private final Dataset.Home lake;

    LakeLog(Dataset.Home lake) {
        this.lake = lake;
    }

    @Override
    Dataset dataset(long size, int seed) {
        return new LakeBids(lake, LakeBids.Layout.LOG, 2 * size, seed);
    }

    @Override
    public void load(Bench bench) throws Exception {
        Dataset dataset = dataset(bench);
        Tables tables = bench.tables(dataset);
        if (tables.tieredRows(dataset) != tiered(dataset)) {
            tables.recreate(dataset);
            tables.write(dataset, dataset.rows().limit(tiered(dataset)), tiered(dataset));
            bench.clusters().tier(dataset, tiered(dataset));
        }
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        Dataset dataset = dataset(bench);
        long logged = bench.tables(dataset).loggedRows(dataset);
        if (logged < dataset.size()) {
            bench.tables(dataset)
                    .write(dataset, dataset.rows().skip(logged), dataset.size() - logged);
        }
        super.measure(bench, results);
    }

    private static long tiered(Dataset dataset) {
        return dataset.size() / 100 * 99;
    }
}
