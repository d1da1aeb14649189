package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Click;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.ShopTable;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.data.Tables;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Measurement;
import io.flussnative.bench.worker.RowHasher;
import io.flussnative.bench.worker.Tally;
import java.util.List;

/** One job of a web shop's pipeline, with checkpoints on and default settings. */
final class Pipeline implements Scenario {
    private final ShopJob shop;
    private final boolean writesToFluss;

    /** If it does not write to Fluss, it ends in the sink that only hashes. */
    Pipeline(ShopJob shop, boolean writesToFluss) {
        this.shop = shop;
        this.writesToFluss = writesToFluss;
    }

    @Override
    public void load(Bench bench) throws Exception {
        bench.tables(source(bench)).load(source(bench));
        if (shop == ShopJob.LOOK_UP) {
            bench.tables(ShopTable.users()).load(ShopTable.users());
        }
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        Dataset source = source(bench);
        Dataset target = ShopTable.target(shop.columns, shop.key());
        Tables tables = bench.tables(source);
        RowHasher hasher = new RowHasher(target.rowType());
        Tally expected = new Tally();
        shop.model(Click.all(bench.options().seed).limit(source.size()))
                .forEach(it -> expected.add(1, hasher.hash(it)));

        Job job = new Job();
        job.settings = bench.options().flinkSettings();
        job.settings.putIfAbsent("execution.checkpointing.interval", "5s");
        job.definitions =
                List.of(
                        tables.createCatalog(),
                        "CREATE TEMPORARY VIEW clicks AS " + shop.clicks(source.identifier()),
                        Sql.temporaryTable("sink", shop.columns, "tally"));
        job.insert =
                "INSERT INTO " + (writesToFluss ? target.identifier() : "sink") + " " + shop.select;
        job.sourceRows = source.size();
        job.resultRows = expected.rows;
        job.drains = writesToFluss;

        results.describe(source.size(), Figure.CPU, Figure.RATE, Figure.MEMORY);
        bench.alternate(
                bench.options().sides(),
                results,
                side -> {
                    if (writesToFluss) {
                        tables.recreate(target);
                    }
                    bench.begin(side, job);
                    Measurement measured = bench.worker(side, job).finish();
                    if (writesToFluss) {
                        tables.readLog(
                                target, (row, time) -> measured.result.add(1, hasher.hash(row)));
                    }
                    if (writesToFluss && shop.key().isEmpty()) {
                        Bench.checkSink(side, measured);
                    }
                    Bench.check(side, measured, source.size(), expected);
                    results.noteLatest(side, measured);
                    return Backlog.figures(measured, source.size(), false);
                });
    }

    private Dataset source(Bench bench) {
        return shop.source(bench.options().events, bench.options().seed);
    }
}
