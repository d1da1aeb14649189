package io.flussnative.bench;

import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Report;
import io.flussnative.bench.scenario.Scenario;
import io.flussnative.bench.scenario.Scenarios;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of benchmark and demo. */
@Command(
        name = "bench/nexmark/run",
        description = "Compares the stock Fluss connector with the native one.",
        subcommands = {Demo.class, Playground.class},
        sortOptions = false,
        usageHelpAutoWidth = true)
public final class Benchmark implements Callable<Integer> {
    private final Map<String, Scenario> scenarios = Scenarios.all();

    @Parameters(
            paramLabel = "SCENARIO",
            completionCandidates = Names.class,
            description =
                    "Any of ${COMPLETION-CANDIDATES}, or a pattern such as 'q[0-9]+(-reuse)?' (default: all).")
    private List<String> names = new ArrayList<>();

    @Mixin private Options options;

    @Option(
            names = "--serve",
            description = "Only load the tables, then keep the clusters up for other runs.")
    private boolean serve;

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    private boolean help;

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler(
                        (failure, command, parsed) -> {
                            for (Throwable e = failure; e != null; e = e.getCause()) {
                                command.getErr().println(e);
                            }
                            return 1;
                        });
    }

    @Override
    public Integer call() throws Exception {
        options.validate();
        List<String> chosen = Scenarios.matching(names.isEmpty() ? List.of(".*") : names);
        try (Bench bench = new Bench(options)) {
            if (serve) {
                for (String name : chosen) {
                    scenarios.get(name).load(bench);
                }
                System.out.printf(
                        "Loaded with --events %d. Until this process, %d, is stopped, the servers are %s%n",
                        options.events,
                        ProcessHandle.current().pid(),
                        bench.clusters().bootstrapServers());
                Thread.currentThread().join();
            }
            measure(bench, chosen);
        }
        return 0;
    }

    private void measure(Bench bench, List<String> chosen) throws Exception {
        Report report = new Report(SetUp.describe(options));
        Instant start = Instant.now();
        for (int i = 0; i < chosen.size(); i++) {
            String name = chosen.get(i);
            Duration left =
                    Duration.between(start, Instant.now())
                            .multipliedBy(chosen.size() - i)
                            .dividedBy(Math.max(1, i));
            System.out.printf(
                    "%nScenario %d of %d: %s%s%n",
                    i + 1,
                    chosen.size(),
                    name,
                    i == 0 ? "" : ", about " + (left.toMinutes() + 1) + " min left");
            Comparison result = new Comparison(name);
            scenarios.get(name).load(bench);
            scenarios.get(name).measure(bench, result);
            report.add(result);
            // After each scenario, so that a later failure loses nothing.
            report.write(options.out);
        }
        System.out.println(report.markdown());
        System.out.println(
                "results.md, results.json, results.svg and each side's log are in " + options.out);
    }

    private static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Scenarios.all().keySet().iterator();
        }
    }
}
