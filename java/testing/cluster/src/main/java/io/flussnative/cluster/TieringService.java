package io.flussnative.cluster;

import io.flussnative.cluster.child.ServerMain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Fluss's tiering job on a Flink of its own, in a child process that runs only when asked to. */
public final class TieringService implements AutoCloseable {
    private static final String MAIN = "io.flussnative.cluster.child.TieringMain";

    /**
     * A stopped process cannot see its parent end, so this one ends it then. To do so, it must
     * outlive a signal to the parent's whole group, such as Ctrl-C.
     */
    private static final String SIGNALLER =
            "trap '' HUP INT TERM;"
                    + " while read -r signal; do kill -s \"$signal\" \"$0\"; echo; done;"
                    + " kill -s KILL \"$0\"";

    private final FlussCluster cluster;
    private final ChildProcess job;
    private Process signaller;
    private long knownTimeouts;

    /** The JVM options override the light defaults. */
    public TieringService(FlussCluster cluster, Warehouse warehouse, String... jvmOptions) {
        this.cluster = cluster;
        Path dir = cluster.directory().resolve("tiering");
        List<String> options = new ArrayList<>(List.of(jvmOptions));
        // The job ends by being killed, and leaves its temporary files behind.
        options.add("-Djava.io.tmpdir=" + dir);
        List<String> command =
                ServerJars.javaCommand(
                        options, warehouse.tieringJars(), ServerMain.class.getName());
        command.addAll(List.of(MAIN, cluster.bootstrapServers(), warehouse.format.toString()));
        warehouse.options.forEach((name, value) -> command.addAll(List.of(name, value)));
        // When a process group with a stopped member loses its parent, all of it is hung up.
        Stream.of("/usr/bin/setsid", "/bin/setsid")
                .filter(it -> Files.isExecutable(Path.of(it)))
                .findFirst()
                .ifPresent(it -> command.add(0, it));
        job = new ChildProcess(dir, command, warehouse.environment);

        start();
        signal("STOP");
    }

    /** Tiers until the condition holds. What is written afterwards stays in the log. */
    public synchronized void runUntil(Duration deadline, BooleanSupplier isDone) {
        // After two minutes of silence the coordinator hands a table out again. If the job then
        // also
        // went on with the round in which it was stopped, the lake would get those rows twice.
        if (cluster.tieringTimeouts() > knownTimeouts) {
            close();
            start();
        }
        signal("CONT");
        try {
            job.awaitReady(deadline, isDone::getAsBoolean);
        } finally {
            signal("STOP");
        }
    }

    private void start() {
        knownTimeouts = cluster.tieringTimeouts();
        job.start();
        try {
            signaller =
                    new ProcessBuilder("sh", "-c", SIGNALLER, String.valueOf(job.pid())).start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start the tiering service", e);
        }
    }

    @Override
    public void close() {
        signaller.destroyForcibly().onExit().join();
        job.kill();
    }

    private void signal(String name) {
        try {
            signaller.getOutputStream().write((name + "\n").getBytes(StandardCharsets.US_ASCII));
            signaller.getOutputStream().flush();
            signaller.getInputStream().read();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot signal the tiering service", e);
        }
    }
}
