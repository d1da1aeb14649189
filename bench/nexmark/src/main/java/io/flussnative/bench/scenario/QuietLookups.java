package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Orders;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.report.Sample;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Measurement;
import io.flussnative.bench.worker.RowFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The delay of a look-up join at ten rows a second, and then the CPU that it takes when idle. */
final class QuietLookups implements Scenario {
    private static final int ROWS = 80;
    private static final long IDLE_MILLIS = 5000;

    /** A pace of exactly 100 ms would meet stock's timer at the same point each time. */
    private static final double ROWS_PER_SECOND = 10.4;

    private final LookupJoin join = LookupJoin.withDefaults();

    @Override
    public void load(Bench bench) throws Exception {
        Bootstrap.loadIntoSnapshots(bench, join.customers(bench));
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        Dataset orders = new Orders(ROWS, bench.options().seed, join.customers(bench).size());
        Path file = bench.options().out.resolve("free-rows").toAbsolutePath();
        results.describe(ROWS, Figure.DELAY, Figure.TAIL_DELAY, Figure.IDLE_CPU);
        try {
            RowFile.write(file, orders.rowType(), orders.rows());
            bench.alternate(
                    bench.options().sides(), results, side -> run(bench, side, orders, file));
        } finally {
            Files.deleteIfExists(file);
        }
    }

    /** The rows come from memory, so that no fetch adds to their delay. */
    private Map<Figure, Double> run(Bench bench, Side side, Dataset orders, Path file)
            throws Exception {
        Job job = join.job(bench, side, orders, "free_rows");
        job.definitions.add(Sql.temporaryTable("free_rows", orders.schema(), "free"));
        job.freeRowsFile = file.toString();
        job.freeRowsPerSecond = ROWS_PER_SECOND;
        job.recordArrivals = true;
        job.blocksAtTheEnd = true;
        job.holdMillis = IDLE_MILLIS;
        bench.begin(side, job);
        Measurement measured = bench.worker(side, job).finish();
        Bench.check(Side.FREE, measured, ROWS, LookupJoin.expected(orders));

        Sample delays = new Sample();
        // The first rows wait for the connection.
        for (int i = 10; i < ROWS; i++) {
            delays.add((measured.arrivalMicros.get(i) - measured.departureMicros.get(i)) / 1e3);
        }
        long idleNanos =
                measured.heldCpuNanosByThread.entrySet().stream()
                        .filter(it -> it.getKey().startsWith("fluss-"))
                        .mapToLong(Map.Entry::getValue)
                        .sum();
        return Map.of(
                Figure.DELAY,
                delays.median(),
                Figure.TAIL_DELAY,
                delays.quantile(0.99),
                Figure.IDLE_CPU,
                (double) idleNanos / IDLE_MILLIS);
    }
}
