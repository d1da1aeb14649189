package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.worker.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How long Flink takes to make a job graph of a query. No job runs. */
final class Planning implements Scenario {
    private final List<Backlog> queries;

    Planning(List<Backlog> queries) {
        this.queries = queries;
    }

    @Override
    public void load(Bench bench) throws Exception {
        for (Backlog query : queries) {
            query.load(bench);
        }
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        List<Job> jobs = new ArrayList<>();
        for (Backlog query : queries) {
            Job job = query.flussJob(bench, query.dataset(bench));
            job.isOnlyPlanned = true;
            jobs.add(job);
        }
        results.describe(0, Figure.PLANNING);
        bench.alternate(
                bench.options().sides(),
                results,
                side -> {
                    long nanos = 0;
                    for (Job job : jobs) {
                        bench.begin(side, job);
                        nanos += bench.worker(side, job).finish().wallNanos;
                    }
                    return Map.of(Figure.PLANNING, nanos / 1e6 / jobs.size());
                });
    }
}
