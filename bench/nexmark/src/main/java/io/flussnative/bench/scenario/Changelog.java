package io.flussnative.bench.scenario;

import io.flussnative.bench.data.BidChanges;
import io.flussnative.bench.data.Dataset;
import java.util.Map;

/** The whole changelog of a primary-key table. */
final class Changelog extends FlatScan {
    @Override
    Dataset dataset(long size, int seed) {
        // Flat rows are quick to read, so more make a run of the same length.
        return new BidChanges(3 * size, seed);
    }

    @Override
    Map<String, String> scanOptions() {
        return Map.of("scan.startup.mode", "earliest");
    }
}
