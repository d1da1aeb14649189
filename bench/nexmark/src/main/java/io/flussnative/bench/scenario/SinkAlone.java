package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.ShopTable;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.report.Sample;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Measurement;
import io.flussnative.bench.worker.RowFile;
import io.flussnative.bench.worker.RowHasher;
import io.flussnative.bench.worker.Tally;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Clicks from a source that costs next to nothing, written to a log table. */
final class SinkAlone implements Scenario {
    /** They repeat far beyond the reach of ZSTD within a batch. */
    private static final int DIFFERENT_ROWS = 250_000;

    private static final int LONE_ROWS = 40;

    /** Each row is then alone in its batch, and meets the sender's sleep at another point. */
    private static final double LONE_ROWS_PER_SECOND = 4.3;

    private final boolean isQuiet;

    SinkAlone(boolean isQuiet) {
        this.isQuiet = isQuiet;
    }

    @Override
    public void load(Bench bench) {
        // The rows come from a file.
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        long different = isQuiet ? LONE_ROWS : Math.min(DIFFERENT_ROWS, bench.options().events / 2);
        long repeats = isQuiet ? 1 : bench.options().events / 2 / different;
        Dataset clicks = ShopTable.clicks(different, bench.options().seed);
        Dataset target = ShopTable.target(ShopTable.CLICK_COLUMNS, "");
        RowHasher hasher = new RowHasher(target.rowType());
        Tally once = new Tally();
        clicks.rows().forEach(it -> once.add(1, hasher.hash(it)));
        Path file = bench.options().out.resolve("free-rows").toAbsolutePath();

        Job job = new Job();
        job.settings = bench.options().flinkSettings();
        job.definitions =
                List.of(
                        bench.tables(target).createCatalog(),
                        Sql.temporaryTable("free_rows", ShopTable.CLICK_COLUMNS, "free"));
        job.insert =
                "INSERT INTO "
                        + target.identifier()
                        + Sql.hint(bench.options().tableOptions)
                        + " SELECT * FROM free_rows";
        job.freeRowsFile = file.toString();
        job.freeRowsPerSecond = isQuiet ? LONE_ROWS_PER_SECOND : 0;
        job.sourceRows = different * repeats;
        job.drains = true;
        if (isQuiet) {
            results.describe(job.sourceRows, Figure.DELAY);
        } else {
            results.describe(job.sourceRows, Figure.STORED, Figure.CPU, Figure.RATE);
        }
        try {
            RowFile.write(file, clicks.rowType(), clicks.rows());
            bench.alternate(
                    bench.options().sides(),
                    results,
                    side -> run(bench, side, job, target, once.times(repeats), results));
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private Map<Figure, Double> run(
            Bench bench, Side side, Job job, Dataset target, Tally expected, Comparison results)
            throws Exception {
        bench.tables(target).recreate(target);
        bench.begin(side, job);
        Measurement measured = bench.worker(side, job).finish();
        RowHasher hasher = new RowHasher(target.rowType());
        Iterator<Long> departures = measured.departureMicros.iterator();
        Sample delays = new Sample();
        bench.tables(target)
                .readLog(
                        target,
                        (row, commitMillis) -> {
                            measured.result.add(1, hasher.hash(row));
                            if (departures.hasNext()) {
                                delays.add(commitMillis - departures.next() / 1e3);
                            }
                        });
        Bench.check(Side.FREE, measured, job.sourceRows, expected);
        Bench.checkSink(side, measured);
        results.noteLatest(side, measured);
        if (isQuiet) {
            return Map.of(Figure.DELAY, delays.median());
        }
        long stored =
                bench
                        .clusters()
                        .cluster(target.home())
                        .localSegments(Dataset.DATABASE, target.table())
                        .stream()
                        .mapToLong(it -> it.toFile().length())
                        .sum();
        Map<Figure, Double> figures = Backlog.figures(measured, job.sourceRows, false);
        figures.put(Figure.STORED, (double) stored / job.sourceRows);
        return figures;
    }
}
