package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.KeyedBids;
import io.flussnative.bench.worker.Job;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** A batch read of a primary-key table, a tenth of whose rows changed after its snapshots. */
final class BatchMerge extends Bootstrap {
    private static final int PERCENT_CHANGED = 10;

    @Override
    Dataset dataset(long size, int seed) {
        return new KeyedBids("changed_bids", size, seed);
    }

    @Override
    public void load(Bench bench) throws Exception {
        super.load(bench);
        PriceChanges.write(bench.tables(dataset(bench)), dataset(bench), PERCENT_CHANGED);
    }

    @Override
    Stream<RowData> model(Stream<RowData> rows) {
        return PriceChanges.applied(rows, PERCENT_CHANGED);
    }

    @Override
    Job flussJob(Bench bench, Dataset dataset) {
        Job job = super.flussJob(bench, dataset);
        job.inBatchMode();
        job.needsConnector10 = true;
        return job;
    }
}
