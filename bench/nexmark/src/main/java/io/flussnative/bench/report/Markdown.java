package io.flussnative.bench.report;

import io.flussnative.bench.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The results as Markdown tables. */
final class Markdown {
    private static final double LARGEST_START_UP_SHARE = 0.1;
    private static final String ABSENT = "-";

    private final List<String> lines = new ArrayList<>();

    private Markdown() {}

    static String of(Map<String, String> setUp, List<Comparison> results) {
        Markdown page = new Markdown();
        page.header("Scenario", "Rows", "Figure", "Stock", "Native", "Stock / native");
        results.forEach(page::comparison);
        if (results.stream().anyMatch(result -> result.limitNanosPerRow() != null)) {
            page.header(
                    "CPU per row, ns",
                    "Rows per batch",
                    "Free source",
                    "ZSTD, needed fields",
                    "ZSTD, all fields",
                    "Limit",
                    "Native / limit");
            results.stream().filter(r -> r.limitNanosPerRow() != null).forEach(page::limit);
        }
        page.lines.add("");
        page.lines.add("Each cell is the median, with the least and greatest run in brackets.");
        results.forEach(page::warnIfShort);
        page.lines.add("");
        setUp.forEach((what, value) -> page.lines.add("- " + what + ": " + value));
        return String.join("\n", page.lines) + "\n";
    }

    static String number(double value) {
        return String.format(Locale.ROOT, value < 20 ? "%.1f" : "%,.0f", value);
    }

    private void comparison(Comparison result) {

        figure(result.scenario, number(result.rows), result, result.headline);
        result.alsoShown.forEach(figure -> figure("", "", result, figure));
    }

    private void figure(String name, String rows, Comparison result, Figure figure) {
        row(
                name,
                rows,
                figure.heading(),
                spread(result.sample(Side.STOCK, figure)),
                spread(result.sample(Side.NATIVE, figure)),
                ratio(result.ratio(figure)));
    }

    private void limit(Comparison result) {
        Sample ours = result.sample(Side.NATIVE, Figure.CPU);
        row(
                result.scenario,
                number(result.rowsPerBatch),
                spread(result.sample(Side.FREE, Figure.CPU)),
                number(result.neededZstdNanosPerRow),
                number(result.allZstdNanosPerRow),
                number(result.limitNanosPerRow()),
                ratio(ours == null ? null : ours.median() / result.limitNanosPerRow()));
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
