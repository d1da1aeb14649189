package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Tally;
import io.flussnative.cluster.TcpProxy;
import java.util.Map;
import java.util.Optional;

/** A replay from S3 whose consumer stops taking rows, once reading ahead is in full swing. */
final class RemotePause extends RemoteGlimpse {
    private static final int PAUSE_MILLIS = 6000;

    @Override
    long rowsTaken() {
        return 1_000_000;
    }

    @Override
    void describe(Comparison results, long rows) {
        results.describe(rows, Figure.READ_AHEAD, Figure.STILL_DOWNLOADING);
    }

    @Override
    Map<Figure, Double> run(Bench bench, Side side, Job job, Tally expected) throws Exception {
        TcpProxy store = bench.clusters().store();
        double consumed = store.bytesToClients() + rowsTaken() * bytesPerRow(bench);
        job.holdMillis = PAUSE_MILLIS;
        bench.begin(side, job);
        Thread.sleep(PAUSE_MILLIS / 2);
        long inMidPause = store.bytesToClients();
        bench.finish(side, job, Optional.of(expected));
        long atTheEnd = store.bytesToClients();
        return Map.of(
                Figure.READ_AHEAD,
                (atTheEnd - consumed) / 1e6,
                Figure.STILL_DOWNLOADING,
                (atTheEnd - inMidPause) / 1e6);
    }
}
