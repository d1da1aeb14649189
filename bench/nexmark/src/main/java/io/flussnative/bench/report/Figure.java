package io.flussnative.bench.report;

/** What a run can measure. Less is better for each but the rate. */
public enum Figure {
    CPU("CPU per row", "ns"),
    USER_CPU("of that in user mode", "ns"),
    SERVER_CPU("the server's CPU per row", "ns"),
    IDLE_CPU("the client's CPU in an idle second", "µs"),
    TIME("first row to last", "ms"),
    JOB_TIME("submission to last row", "ms"),
    RATE("rows per second", "thousand"),
    START_UP("start-up", "ms"),
    PLANNING("planning per query", "ms"),
    DELAY("median delay", "ms"),
    TAIL_DELAY("99th percentile delay", "ms"),
    MEMORY("peak growth outside the heap", "MB"),
    STORED("stored per row", "bytes"),
    FIRST_ROW("assignment to first row", "ms"),
    DOWNLOADED("downloaded", "MB"),
    READ_AHEAD("downloaded and not consumed", "MB"),
    STILL_DOWNLOADING("downloaded late in the pause", "MB");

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
