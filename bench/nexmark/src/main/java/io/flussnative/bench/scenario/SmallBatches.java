package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.FlatBids;

/** A log table that was written ten rows per batch. */
final class SmallBatches extends FlatScan {
    @Override
    Dataset dataset(long size, int seed) {
        // Such rows are slow to write and to read, so fewer make a run of the same length.
        return new FlatBids(size / 2, seed, 4, 10);
    }
}
