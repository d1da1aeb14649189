package io.flussnative.bench.scenario;

import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;

/** A scan of files in remote storage. Much of its work comes before the first row. */
abstract class ColdScan extends FlatScan {
    @Override
    void describe(Comparison results, long rows) {
        results.describe(rows, Figure.CPU, Figure.JOB_TIME, Figure.MEMORY);
    }

    @Override
    final boolean hasALimit() {
        return false;
    }

    @Override
    final boolean countsStartUp() {
        return true;
    }
}
