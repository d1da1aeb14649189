package io.flussnative.flink.testing;

import io.flussnative.cluster.Directories;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** A savepoint on disk, deleted when the test ends. */
public final class Savepoint {
    final String location;
    private final Path directory = Directories.createTemporary("savepoint-");

    /** Takes the call that writes a savepoint below a directory and returns its location. */
    Savepoint(Function<String, CompletableFuture<String>> write) {
        Cleanup.afterTest(() -> Directories.delete(directory));
        location = Wait.get(write.apply(directory.toUri().toString()));
    }

    /** Whether any state holds the text. Splits and the enumerator store partitions by name. */
    public boolean mentions(String text) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile)
                    .map(f -> Wait.call(() -> Files.readString(f, StandardCharsets.ISO_8859_1)))
                    .anyMatch(content -> content.contains(text));
        }
    }
}
