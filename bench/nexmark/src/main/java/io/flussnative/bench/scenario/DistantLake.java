package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.LakeBids;
import io.flussnative.bench.report.Comparison;
import java.time.Duration;

/** A Paimon table whose files all overlap, in a store that is slow to answer each request. */
final class DistantLake extends LakeMerge {
    private static final Duration LATENCY = Duration.ofMillis(20);

    DistantLake() {
        super(Dataset.Home.PAIMON_ON_S3, LakeBids.Layout.UNCOMPACTED, 1);
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        bench.clusters().store().delayRequests(LATENCY);
        try {
            super.measure(bench, results);
        } finally {
            bench.clusters().store().heal();
        }
    }
}
