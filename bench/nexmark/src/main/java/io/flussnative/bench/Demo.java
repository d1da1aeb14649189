package io.flussnative.bench;

import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.scenario.Scenario;
import io.flussnative.bench.scenario.Scenarios;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** A short run of Nexmark q0 that shows its rows. */
@Command(name = "demo", description = "Run one query on stock and on native, and show the result.")
final class Demo implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
        Options options = new Options();
        options.events = 3_000_000;
        options.runs = 3;
        options.skipLimit = true;
        options.nativeJar = BuildOutput.demoJar();
        options.out = BuildOutput.target("demo");

        Scenario query = Scenarios.all().get("q0");
        Comparison result = new Comparison("q0");
        try (Bench bench = new Bench(options)) {
            query.load(bench);
            System.out.println("\nSELECT auction, bidder, price, dateTime, extra FROM bids\n");
            query.measure(bench, result);
        }

        System.out.println("\nThe first rows that native code read:");
        result.latest(Side.NATIVE).firstRows.forEach(row -> System.out.println("  " + row));
        System.out.println();
        for (Side side : options.sides()) {
            System.out.printf(
                    "%-7s %s, %s%n",
                    side,
                    result.latest(side).result,
                    Figure.CPU.format(result.sample(side, Figure.CPU).median()));
        }
        // Every run was checked against the events, and any difference has thrown.
        System.out.println("\nBoth results are equal, and match the events written.");
        System.out.printf(
                "Speed-up: %.1fx in CPU, %.1fx in elapsed time.%n",
                result.ratio(Figure.CPU), result.ratio(Figure.TIME));
        return 0;
    }
}
