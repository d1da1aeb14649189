package io.flussnative.bench.worker;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The benchmark's handle on a {@link WorkerMain} process. */
public final class Worker implements Closeable {
    /** Flink fixes its heap size too, and opens these packages in its start scripts. */
    public static final List<String> JVM_OPTIONS =
            List.of(
                    "-Xms2g",
                    "-Xmx2g",
                    // So that any growth of the process is outside the heap.
                    "-XX:+AlwaysPreTouch",
                    "--add-opens=java.base/java.lang=ALL-UNNAMED",
                    "--add-opens=java.base/java.nio=ALL-UNNAMED",
                    "--add-opens=java.base/java.util=ALL-UNNAMED",
                    "--add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED",
                    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");

    private static final int EXIT_SECONDS = 60;
    private static final int QUOTED_FAULTS = 8;

    private final Path logFile;
    private final PrintStream log;
    private final Process process;
    private final PrintStream requests;
    private final BufferedReader replies;

    /** Starts the launcher, a command line that ends in {@code java} and its options. */
    public Worker(List<String> launcher, int slots, Path logFile) throws IOException {
        this.logFile = logFile;
        log = new PrintStream(Files.newOutputStream(logFile), true, StandardCharsets.UTF_8);
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(WorkerMain.class.getName(), String.valueOf(slots)));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        process = builder.start();
        requests = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
        replies =
                new BufferedReader(
                        new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
    }

    public long pid() {
        return process.pid();
    }

    /** Starts the job and returns at its first result row. */
    public void begin(Job job) throws IOException {
        requests.println(WorkerMain.JSON.writeValueAsString(job));
        awaitReply(WorkerMain.FIRST_ROW);
    }

    /** Waits for the end of the job that was begun. */
    public Measurement finish() throws IOException {
        return WorkerMain.JSON.readValue(awaitReply(WorkerMain.RESULT), Measurement.class);
    }

    /** Lets the JVM exit in order, so that a profiler can write its file. */
    @Override
    public void close() throws IOException {
        requests.close();
        process.onExit()
                .completeOnTimeout(process, EXIT_SECONDS, TimeUnit.SECONDS)
                .thenRun(process.toHandle()::destroyForcibly);
        try (log;
                replies) {
            replies.lines().forEach(log::println);
        }
    }

    private String awaitReply(String prefix) throws IOException {
        for (String line = replies.readLine(); line != null; line = replies.readLine()) {
            int at = line.indexOf(prefix);
            if (at >= 0) {
                return line.substring(at + prefix.length());
            }
            log.println(line);
        }
        throw new IOException("A worker ended. From its log, " + logFile + ":\n" + lastFaults());
    }

    private String lastFaults() throws IOException {
        try (Stream<String> lines = Files.lines(logFile)) {
            List<String> faults =
                    lines.filter(line -> !line.startsWith("\t")).collect(Collectors.toList());
            int from = Math.max(0, faults.size() - QUOTED_FAULTS);
            return String.join("\n", faults.subList(from, faults.size()));
        }
    }
}
