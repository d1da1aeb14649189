package io.flussnative.bench;

/** A progress bar on a terminal, and a line per fifth in a log. */
public final class Progress {
    private static final int WIDTH = 30;
    private static final boolean TERMINAL = System.console() != null;

    private final String label;
    private final long total;
    private final long step;
    private final long startNanos = System.nanoTime();
    private long done;

    public Progress(String label, long total) {
        this.label = label;
        this.total = total;
        step = Math.max(1, total / (TERMINAL ? 100 : 5));
    }

    public void advance() {
        if (++done % step != 0 && done != total) {
            return;
        }
        int filled = (int) (WIDTH * done / total);
        System.out.printf(
                "%s [%s%s] %,d rows, %.0f s%s",
                label,
                "#".repeat(filled),
                " ".repeat(WIDTH - filled),
                done,
                (System.nanoTime() - startNanos) / 1e9,
                TERMINAL && done < total ? "\r" : System.lineSeparator());
    }
}
