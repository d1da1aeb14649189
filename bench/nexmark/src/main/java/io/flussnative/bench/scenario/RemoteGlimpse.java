package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Measurement;
import io.flussnative.bench.worker.Tally;
import io.flussnative.cluster.TcpProxy;
import java.util.Map;
import java.util.Optional;

/** A replay from S3 that is cancelled as soon as it has a thousand rows. */
class RemoteGlimpse extends RemoteReplay {
    long rowsTaken() {
        return 1000;
    }

    @Override
    void describe(Comparison results, long rows) {
        results.describe(rows, Figure.FIRST_ROW, Figure.DOWNLOADED);
    }

    @Override
    public final void measure(Bench bench, Comparison results) throws Exception {
        Dataset dataset = dataset(bench);
        describe(results, rowsTaken());
        Tally expected = expected(dataset.rows().limit(rowsTaken()));
        Job job = flussJob(bench, dataset);
        job.sourceRows = rowsTaken();
        job.resultRows = rowsTaken();
        job.blocksAtTheEnd = true;
        bench.alternate(bench.options().sides(), results, side -> run(bench, side, job, expected));
    }

    Map<Figure, Double> run(Bench bench, Side side, Job job, Tally expected) throws Exception {
        TcpProxy store = bench.clusters().store();
        long before = store.bytesToClients();
        bench.begin(side, job);
        Measurement measured = bench.finish(side, job, Optional.of(expected));
        return Map.of(
                Figure.FIRST_ROW,
                measured.firstRowNanos / 1e6,
                Figure.DOWNLOADED,
                (store.bytesToClients() - before) / 1e6);
    }
}
