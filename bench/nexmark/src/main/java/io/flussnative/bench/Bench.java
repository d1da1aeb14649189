package io.flussnative.bench;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Tables;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Measurement;
import io.flussnative.bench.worker.Tally;
import io.flussnative.bench.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What scenarios work with: the cluster, a JVM for each side, and the rules of a fair run. */
public final class Bench implements Closeable {
    /** One checked run on one side. */
    public interface Trial {
        Map<Figure, Double> run(Side side) throws Exception;
    }

    private final Options options;
    private final Clusters clusters;
    private final Map<String, Worker> workers = new HashMap<>();

    Bench(Options options) throws IOException {
        this.options = options;
        Files.createDirectories(options.out);
        clusters = new Clusters(options.givenServers());
    }

    public Options options() {
        return options;
    }

    public Clusters clusters() {
        return clusters;
    }

    public Tables tables(Dataset dataset) {
        return clusters.tables(dataset.home());
    }

    /** The side's JVM for such jobs, which starts on first use and then stays warm. */
    public Worker worker(Side side, Job job) throws IOException {
        String name = side + (job.needsConnector10 ? "-1.0.0" : "");
        if (!workers.containsKey(name)) {
            Path log = options.out.resolve(name + ".log");
            workers.put(name, new Worker(launcher(side, job), options.parallelism, log));
            System.out.printf("Started the %s JVM, process %d%n", name, workers.get(name).pid());
        }
        return workers.get(name);
    }

    /** Starts the side's job, and returns at its first result row. */
    public void begin(Side side, Job job) throws IOException {
        // No stock 1.0.0 jar is published, but with this setting ours adds nothing to its parts.
        job.settings.put("scan.native.mode", side.isOurs() ? "auto" : "off");
        worker(side, job).begin(job);
    }

    /** Warms up, then measures. The sides take turns, and each round reverses their order. */
    public void alternate(List<Side> sides, Comparison results, Trial trial) throws Exception {
        List<Side> order = new ArrayList<>(sides);
        for (int round = 1 - options.warmUps; round <= options.runs; round++) {
            for (Side side : order) {
                Map<Figure, Double> figures = new EnumMap<>(trial.run(side));
                if (round > 0) {
                    results.add(side, figures);
                }
                System.out.printf(
                        "%s, %-8s %-7s %s%n",
                        results.scenario,
                        round > 0 ? "run " + round + "/" + options.runs : "warm-up",
                        side,
                        figures.entrySet().stream()
                                .map(figure -> figure.getKey().format(figure.getValue()))
                                .collect(Collectors.joining(", ")));
            }
            Collections.reverse(order);
        }
    }

    /** Waits for the side's job, and fails unless the right code gave the right result. */
    public Measurement finish(Side side, Job job, Optional<Tally> expected) throws IOException {
        Measurement measured = worker(side, job).finish();
        if (measured.result.rows == 0) {
            throw new IllegalStateException("The " + side + " side gave no result");
        }
        check(side, measured, job.sourceRows, expected.orElse(measured.result));
        return measured;
    }

    public static void check(Side side, Measurement measured, long sourceRows, Tally expected) {
        if (measured.deferredRows > sourceRows / 1000) {
            throw new IllegalStateException(
                    String.format(
                            "The %s side deferred %,d of %,d rows to Flink's code",
                            side, measured.deferredRows, sourceRows));
        }
        if (!measured.result.equals(expected)) {
            throw new IllegalStateException(
                    String.format(
                            "The %s side gave %s, but the rows written, or the first run, call for %s",
                            side, measured.result, expected));
        }
        long nativeRows = side.isOurs() ? sourceRows : 0;
        if (measured.sourceRows != sourceRows
                || measured.nativeRows != nativeRows
                || measured.fallbackRows != 0) {
            throw new IllegalStateException(
                    String.format(
                            "On the %s side native code must read %,d of %,d rows, but it read %,d of %,d, and %,d fell back. See %s.log.",
                            side,
                            nativeRows,
                            sourceRows,
                            measured.nativeRows,
                            measured.sourceRows,
                            measured.fallbackRows,
                            side));
        }
    }

    /** For a job that writes to a log table. */
    public static void checkSink(Side side, Measurement measured) {
        if (side != Side.BASELINE
                && measured.nativeRowsWritten != (side == Side.NATIVE ? measured.result.rows : 0)) {
            throw new IllegalStateException(
                    String.format(
                            "On the %s side native code wrote %,d of %,d rows",
                            side, measured.nativeRowsWritten, measured.result.rows));
        }
    }

    @Override
    public void close() throws IOException {
        try (clusters) {
            for (Worker worker : workers.values()) {
                worker.close();
            }
        }
    }

    private List<String> launcher(Side side, Job job) throws IOException {
        List<String> command = new ArrayList<>(options.profiler);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(Worker.JVM_OPTIONS);
        if (side == Side.FREE) {
            // It holds up to a quarter of the events on its heap.
            command.add("-Xmx" + (2048 + options.events / 5000) + "m");
        }
        command.addAll(options.jvmOptions);
        command.replaceAll(word -> word.replace("{side}", side.toString()));
        Path connector = side == Side.NATIVE ? options.nativeJar : options.stockJar;
        if (side == Side.PARQUET) {
            connector = BuildOutput.parquetJar();
        } else if (side == Side.BASELINE) {
            connector = options.baselineJar;
        } else if (job.needsConnector10) {
            connector = BuildOutput.nativeJar("1.0.0");
        }
        command.addAll(List.of("-cp", BuildOutput.classPath(connector)));
        return command;
    }
}
