package io.flussnative.bench.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Samples the anonymous memory that this process has resident. Sees none except on Linux. */
final class PeakMemory {
    private static final long INTERVAL_NANOS = 50_000_000;
    private static final String FIELD = "RssAnon:";

    private final long before = resident();
    private long peak = before;
    private long lastSampleNanos = System.nanoTime();

    void sampleIfDue() {
        if (System.nanoTime() - lastSampleNanos >= INTERVAL_NANOS) {
            lastSampleNanos = System.nanoTime();
            peak = Math.max(peak, resident());
        }
    }

    long growthBytes() {
        return peak - before;
    }

    private static long resident() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
            return lines.filter(line -> line.startsWith(FIELD))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
                    .sum();
        } catch (IOException notLinux) {
            return 0;
        }
    }
}
