package io.flussnative.bench.scenario;

import io.flussnative.bench.data.BidChanges;
import io.flussnative.bench.data.Dataset;
import java.util.Map;

/** The whole changelog of a primary-key table. */
final class Changelog extends FlatScan {
    @Override
    Dataset dataset(long size, int seed) {
        return new BidChanges(size, seed);
    }

    @Override
    Map<String, String> scanOptions() {
        return Map.of("scan.startup.mode", "earliest");
    }
}
