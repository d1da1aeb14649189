package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Events;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;

/** Nexmark q0 where one bucket has a long backlog and the others soon have none. */
final class UnevenBacklog extends PassThrough {
    @Override
    Dataset dataset(long size, int seed) {
        return Events.uneven(size, seed);
    }

    @Override
    void describe(Comparison results, long rows) {
        results.describe(rows, Figure.TIME, Figure.CPU);
    }

    @Override
    boolean hasALimit() {
        return false;
    }
}
