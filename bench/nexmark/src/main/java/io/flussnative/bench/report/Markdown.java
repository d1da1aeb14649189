package io.flussnative.bench.report;

import io.flussnative.bench.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The results as Markdown tables. */
final class Markdown {
    private static final double LARGEST_START_UP_SHARE = 0.1;
    private static final String ABSENT = "-";

    private final List<String> lines = new ArrayList<>();

    private Markdown() {}

    static String of(Map<String, String> setUp, List<Comparison> results) {
        Markdown page = new Markdown();
        Map<Boolean, List<Comparison>> byKind =
                results.stream()
                        .collect(Collectors.partitioningBy(Comparison::isOfCpuAgainstStock));
        if (!byKind.get(true).isEmpty()) {
            page.header(
                    "Scenario",
                    "Rows",
                    "Stock CPU",
                    "Native CPU",
                    "Gain",
                    "Rows/s",
                    "Memory",
                    "Limit",
                    "Native / limit",
                    "Parquet CPU");
            byKind.get(true).forEach(page::cost);
            page.lines.add("");
            page.lines.add(
                    "CPU and limit are in ns per row. Rows/s, in thousands, and the peak growth of memory outside the heap, in MB, are stock's and then native's.");
            page.mean("with Flink's defaults", "q\\d+", results);
            page.mean("with object reuse", "q\\d+-reuse", results);
        }
        if (!byKind.get(false).isEmpty()) {
            page.header("Scenario", "Rows", "Figure", "Stock", "Native", "Gain");
            byKind.get(false).forEach(page::comparison);
        }
        page.pipeline(results);
        page.baselines(results);
        page.lines.add("");
        page.lines.add("Each cell is the median, with the least and greatest run in brackets.");
        results.forEach(page::warnIfShort);
        page.lines.add("");
        setUp.forEach((what, value) -> page.lines.add("- " + what + ": " + value));
        return String.join("\n", page.lines) + "\n";
    }

    static String number(double value) {
        return String.format(
                Locale.ROOT,
                value > 0 && value < 1 ? "%.2g" : value < 20 ? "%.1f" : "%,.0f",
                value);
    }

    private void mean(String setting, String scenarios, List<Comparison> results) {
        DoubleSummaryStatistics logs =
                results.stream()
                        .filter(it -> it.scenario.matches(scenarios))
                        .map(it -> it.ratio(Figure.CPU))
                        .filter(Objects::nonNull)
                        .collect(Collectors.summarizingDouble(Math::log));
        if (logs.getCount() > 1) {
            lines.add(
                    String.format(
                            "The geometric mean of %d Nexmark queries %s is %s (%s to %s).",
                            logs.getCount(),
                            setting,
                            ratio(Math.exp(logs.getAverage())),
                            ratio(Math.exp(logs.getMin())),
                            ratio(Math.exp(logs.getMax()))));
        }
    }

    /**
     * Each job of the pipeline and their sum, as the cost of one click that goes through all of
     * them.
     */
    private void pipeline(List<Comparison> results) {
        List<Comparison> jobs =
                results.stream()
                        .filter(
                                it ->
                                        it.scenario.startsWith("pipeline-")
                                                && it.ratio(Figure.CPU) != null)
                        .collect(Collectors.toList());
        if (jobs.isEmpty()) {
            return;
        }
        header(
                Stream.concat(
                                Stream.of("Pipeline", "CPU", "Gain"),
                                Stream.of(ThreadKind.values()).map(it -> it.heading))
                        .toArray(String[]::new));
        jobs.forEach(it -> byThread(it.scenario, List.of(it)));
        byThread("sum", jobs);
        lines.add("");
        lines.add(
                "Each cell is stock's and then native's CPU, in ns per click. Those by thread are of the last run.");
    }

    private void byThread(String name, List<Comparison> jobs) {
        ToDoubleFunction<Side> total =
                side -> jobs.stream().mapToDouble(it -> it.sample(side, Figure.CPU).median()).sum();
        List<String> cells =
                new ArrayList<>(
                        List.of(
                                name,
                                both(total),
                                ratio(
                                        total.applyAsDouble(Side.STOCK)
                                                / total.applyAsDouble(Side.NATIVE))));
        for (ThreadKind kind : ThreadKind.values()) {
            cells.add(
                    both(
                            side ->
                                    jobs.stream()
                                            .mapToDouble(
                                                    it ->
                                                            (double) kind.nanosIn(it.latest(side))
                                                                    / it.rows)
                                            .sum()));
        }
        row(cells.toArray(new String[0]));
    }

    private static String both(ToDoubleFunction<Side> figure) {
        return String.format(
                Locale.ROOT,
                "%,.0f / %,.0f",
                figure.applyAsDouble(Side.STOCK),
                figure.applyAsDouble(Side.NATIVE));
    }

    private void baselines(List<Comparison> results) {
        List<Comparison> compared =
                results.stream()
                        .filter(
                                it ->
                                        it.sample(Side.BASELINE, Figure.CPU) != null
                                                && it.sample(Side.NATIVE, Figure.CPU) != null)
                        .collect(Collectors.toList());
        if (!compared.isEmpty()) {
            header("Scenario", "Baseline CPU", "Native CPU", "Native / baseline");
        }
        for (Comparison result : compared) {
            Sample before = result.sample(Side.BASELINE, Figure.CPU);
            Sample now = result.sample(Side.NATIVE, Figure.CPU);
            row(
                    result.scenario,
                    spread(before),
                    spread(now),
                    ratio(now.median() / before.median()));
        }
    }

    private void comparison(Comparison result) {
        String rows = result.rows == 0 ? ABSENT : number(result.rows);
        String against =
                result.reference == Side.STOCK ? "" : ", with " + result.reference + " for stock";
        figure(result.scenario + against, rows, result, result.headline);
        result.alsoShown.forEach(figure -> figure("", "", result, figure));
    }

    private void figure(String name, String rows, Comparison result, Figure figure) {
        row(
                name,
                rows,
                figure.heading(),
                spread(result.sample(result.reference, figure)),
                spread(result.sample(Side.NATIVE, figure)),
                ratio(result.ratio(figure)));
    }

    private void cost(Comparison result) {
        Sample ours = result.sample(Side.NATIVE, Figure.CPU);
        Double limit = result.limitNanosPerRow();
        row(
                result.scenario,
                number(result.rows),
                spread(result.sample(Side.STOCK, Figure.CPU)),
                spread(ours),
                ratio(result.ratio(Figure.CPU)),
                bothMedians(result, Figure.RATE),
                bothMedians(result, Figure.MEMORY),
                limit == null ? ABSENT : number(limit),
                ratio(ours == null || limit == null ? null : ours.median() / limit),
                spread(result.sample(Side.PARQUET, Figure.CPU)));
    }

    private static String bothMedians(Comparison result, Figure figure) {
        return Stream.of(Side.STOCK, Side.NATIVE)
                .map(side -> result.sample(side, figure))
                .map(
                        sample ->
                                sample == null
                                        ? ABSENT
                                        : String.format(Locale.ROOT, "%,.0f", sample.median()))
                .collect(Collectors.joining(" / "));
    }

    private void warnIfShort(Comparison result) {
        Sample startUp = result.sample(Side.NATIVE, Figure.START_UP);
        if (startUp == null) {
            return;
        }
        double share = startUp.median() / result.sample(Side.NATIVE, Figure.TIME).median();
        if (share >= LARGEST_START_UP_SHARE) {
            lines.add(
                    String.format(
                            "Too short: start-up is %.0f%% of the native time in %s; raise --events.",
                            100 * share, result.scenario));
        }
    }

    private static String spread(Sample sample) {
        return sample == null
                ? ABSENT
                : String.format(
                        "%s (%s-%s)",
                        number(sample.median()),
                        number(sample.quantile(0)),
                        number(sample.quantile(1)));
    }

    private static String ratio(Double ratio) {
        return ratio == null ? ABSENT : String.format(Locale.ROOT, "%.2fx", ratio);
    }

    private void header(String... titles) {
        lines.add("");
        row(titles);
        lines.add("|" + String.join("|", Collections.nCopies(titles.length, "---")) + "|");
    }

    private void row(String... cells) {
        lines.add("| " + String.join(" | ", cells) + " |");
    }
}
