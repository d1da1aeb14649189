package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.FlatBids;

/** A flat log table, in the same batches however many buckets it has. */
final class ManyBuckets extends FlatScan {
    private final int buckets;

    ManyBuckets(int buckets) {
        this.buckets = buckets;
    }

    static Dataset bids(long size, int seed, int buckets) {
        return new FlatBids(size, seed, buckets, 1000);
    }

    @Override
    Dataset dataset(long size, int seed) {
        return bids(size, seed, buckets);
    }
}
