package io.flussnative.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A process that runs to its end. */
public final class Command {
    private static final Duration DEADLINE = Duration.ofMinutes(15);

    public final int exitCode;
    public final byte[] output;
    public final String errors;

    /** Runs it with no input, whatever its exit code. */
    public Command(ProcessBuilder builder) {
        Path dir = Directories.createTemporary("command-");
        Process process = null;
        try {
            Path out = dir.resolve("out");
            Path err = Directories.write(dir.resolve("err"), "");
            builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
            process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
            process.getOutputStream().close();
            if (!process.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
                throw new IllegalStateException(
                        builder.command() + " hangs: " + Directories.read(out));
            }
            exitCode = process.exitValue();
            output = Files.readAllBytes(out);
            errors = Directories.read(err);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + builder.command(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(
                    "Interrupted while waiting for " + builder.command(), e);
        } finally {
            Optional.ofNullable(process).ifPresent(Process::destroyForcibly);
            Directories.delete(dir);
        }
    }

    /** Returns the output of a process that must succeed. */
    public static String run(ProcessBuilder builder) {
        Command command = new Command(builder);
        if (command.exitCode != 0) {
            throw new IllegalStateException(
                    builder.command()
                            + " ended with "
                            + command.exitCode
                            + ":\n"
                            + command.text()
                            + command.errors);
        }
        return command.text();
    }

    public String text() {
        return new String(output, StandardCharsets.UTF_8);
    }
}
