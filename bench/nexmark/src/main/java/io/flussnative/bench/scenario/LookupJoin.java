package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.data.Click;
import io.flussnative.bench.data.Customers;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Orders;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Measurement;
import io.flussnative.bench.worker.RowHasher;
import io.flussnative.bench.worker.Tally;
import io.flussnative.cluster.FlussCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A backlog of orders, joined with their customers. */
final class LookupJoin implements Scenario {
    private static final String RESULT = "id BIGINT, name STRING, city STRING";
    private static final Map<String, String> TUNED = Map.of("client.lookup.batch-timeout", "1ms");

    private final double customersPerEvent;
    private final Map<String, String> stockOptions;
    private final Map<String, String> ourOptions;

    /**
     * A side that is a hundred times slower gets fewer orders, so that each runs for some seconds.
     */
    private final double stockOrdersPerEvent;

    private final double ourOrdersPerEvent;

    private LookupJoin(
            double customersPerEvent,
            Map<String, String> stockOptions,
            double stockOrdersPerEvent,
            Map<String, String> ourOptions,
            double ourOrdersPerEvent) {
        this.customersPerEvent = customersPerEvent;
        this.stockOptions = stockOptions;
        this.stockOrdersPerEvent = stockOrdersPerEvent;
        this.ourOptions = ourOptions;
        this.ourOrdersPerEvent = ourOrdersPerEvent;
    }

    static LookupJoin withDefaults() {
        return new LookupJoin(0.25, Map.of(), 1e-3, Map.of(), 0.125);
    }

    static LookupJoin synchronous() {
        Map<String, String> options = Map.of("lookup.async", "false");
        return new LookupJoin(0.25, options, 1e-5, options, 5e-3);
    }

    /** Stock has no full cache, so it gets the option that makes it fastest. */
    static LookupJoin fullCache(double customersPerEvent, boolean isAsynchronous) {
        Map<String, String> cached =
                Map.of(
                        "lookup.cache",
                        "FULL",
                        "lookup.native.memory",
                        "4 gb",
                        "lookup.async",
                        String.valueOf(isAsynchronous));
        return new LookupJoin(customersPerEvent, TUNED, 0.125, cached, 1);
    }

    @Override
    public void load(Bench bench) throws Exception {
        Dataset customers = customers(bench);
        Bootstrap.loadIntoSnapshots(bench, customers);
        for (Side side : bench.options().sides()) {
            bench.tables(customers).load(orders(bench, side));
        }
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        results.describe(
                orders(bench, Side.NATIVE).size(),
                Figure.RATE,
                Figure.CPU,
                Figure.SERVER_CPU,
                Figure.START_UP,
                Figure.MEMORY);
        bench.alternate(bench.options().sides(), results, side -> run(bench, side, results));
    }

    private Map<Figure, Double> run(Bench bench, Side side, Comparison results) throws Exception {
        Dataset orders = orders(bench, side);
        Tally expected = expected(orders);
        Job job = job(bench, side, orders, orders.identifier());
        FlussCluster cluster = bench.clusters().cluster(orders.home());
        bench.begin(side, job);
        Duration before = cluster.cpuOfTabletServers();
        Measurement measured = bench.finish(side, job, Optional.of(expected));
        Duration used = cluster.cpuOfTabletServers().minus(before);
        results.noteLatest(side, measured);
        // The source has its split while a cache loads, which the start-up shows.
        measured.cpuNanos = measured.cpuNanosSinceFirstRow;
        Map<Figure, Double> figures = Backlog.figures(measured, orders.size(), false);
        figures.put(Figure.SERVER_CPU, (double) used.toNanos() / orders.size());
        return figures;
    }

    Job job(Bench bench, Side side, Dataset orders, String source) {
        Map<String, String> options = new HashMap<>(side == Side.STOCK ? stockOptions : ourOptions);
        options.putAll(bench.options().tableOptions);
        Job job = new Job();
        job.settings = bench.options().flinkSettings();
        job.definitions =
                new ArrayList<>(
                        List.of(
                                bench.tables(orders).createCatalog(),
                                Sql.temporaryTable("sink", RESULT, "tally")));
        job.insert =
                String.format(
                        "INSERT INTO sink SELECT o.id, c.name, c.city FROM %s o JOIN %s%s FOR SYSTEM_TIME AS OF o.proc AS c ON o.customer = c.id",
                        source, customers(bench).identifier(), Sql.hint(options));
        job.sourceRows = orders.size();
        job.resultRows = orders.size();
        return job;
    }

    static Tally expected(Dataset orders) {
        RowHasher hasher = new RowHasher(Dataset.rowType(RESULT));
        Tally expected = new Tally();
        orders.rows()
                .map(
                        it ->
                                Click.row(
                                        it.getLong(0),
                                        Customers.nameOf(it.getLong(1)),
                                        Customers.cityOf(it.getLong(1))))
                .forEach(it -> expected.add(1, hasher.hash(it)));
        return expected;
    }

    Dataset customers(Bench bench) {
        return new Customers(Math.round(bench.options().events * customersPerEvent));
    }

    private Dataset orders(Bench bench, Side side) {
        double perEvent = side == Side.STOCK ? stockOrdersPerEvent : ourOrdersPerEvent;
        long size = Math.max(10, Math.round(bench.options().events * perEvent));
        return new Orders(size, bench.options().seed, customers(bench).size());
    }
}
