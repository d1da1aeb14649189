package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.FlatBids;
import io.flussnative.bench.data.RowWriter;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.report.Sample;
import io.flussnative.bench.worker.Clocks;
import io.flussnative.bench.worker.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** The delay from write to sink, for single rows that come now and then. */
final class QuietStream extends FlatScan {
    private static final int ROWS = 200;
    private static final int LONGEST_PAUSE_MILLIS = 30;

    private final Map<String, String> scanOptions;

    QuietStream(Map<String, String> scanOptions) {
        this.scanOptions = scanOptions;
    }

    @Override
    Dataset dataset(long size, int seed) {
        // One bucket keeps the rows in order, so the nth to arrive is the nth written.
        return new FlatBids(ROWS, seed, 1, 1);
    }

    @Override
    Map<String, String> scanOptions() {
        return scanOptions;
    }

    @Override
    public void load(Bench bench) {
        // The rows are written while the job runs.
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        results.describe(ROWS, Figure.DELAY, Figure.TAIL_DELAY);
        bench.alternate(bench.options().sides(), results, side -> run(bench, side));
    }

    private Map<Figure, Double> run(Bench bench, Side side) throws Exception {
        Dataset dataset = dataset(bench);
        List<RowData> rows;
        try (Stream<RowData> all = dataset.rows()) {
            rows = all.collect(Collectors.toList());
        }
        Job job = flussJob(bench, dataset);
        job.resultRows = ROWS;
        job.recordArrivals = true;

        // The first row only shows that the job is up.
        RowWriter writer = bench.tables(dataset).recreate(dataset);
        writer.write(rows.get(0));
        bench.begin(side, job);
        SplittableRandom pauses = new SplittableRandom(bench.options().seed);
        long[] writtenMicros = new long[ROWS];
        for (int i = 1; i < ROWS; i++) {
            Thread.sleep(pauses.nextInt(LONGEST_PAUSE_MILLIS));
            writtenMicros[i] = Clocks.epochMicros();
            writer.write(rows.get(i));
        }
        writer.finish();

        List<Long> arrivalMicros =
                bench.finish(side, job, Optional.of(expected(rows.stream()))).arrivalMicros;
        Sample delays = new Sample();
        for (int i = 1; i < ROWS; i++) {
            delays.add((arrivalMicros.get(i) - writtenMicros[i]) / 1e3);
        }
        return Map.of(Figure.DELAY, delays.median(), Figure.TAIL_DELAY, delays.quantile(0.99));
    }
}
