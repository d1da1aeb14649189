package io.flussnative.bench.report;

/** What a run can measure. Less is better for each. */
public enum Figure {
    CPU("CPU per row", "ns"),
    TIME("first row to last", "ms"),
    START_UP("start-up", "ms"),
    DELAY("median delay", "ms"),
    TAIL_DELAY("99th percentile delay", "ms");

    private final String label;
    private final String unit;

    Figure(String label, String unit) {
        this.label = label;
        this.unit = unit;
    }

    public String format(double value) {
        return label + " " + Markdown.number(value) + " " + unit;
    }

    String heading() {
        return label + ", " + unit;
    }
}
