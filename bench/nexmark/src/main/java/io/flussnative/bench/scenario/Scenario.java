package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.report.Comparison;

/** One comparison of stock and native. List a new one in {@link Scenarios}. */
public interface Scenario {
    /** Loads what the scenario reads, unless the cluster has it. */
    void load(Bench bench) throws Exception;

    /** Runs both sides, checks what they give, and records their figures. */
    void measure(Bench bench, Comparison results) throws Exception;
}
