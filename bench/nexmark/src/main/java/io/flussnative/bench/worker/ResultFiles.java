package io.flussnative.bench.worker;

import io.flussnative.cluster.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The result of a job that writes text files. */
final class ResultFiles {
    private ResultFiles() {}

    /** Tallies the lines of the committed files, each with its folder, and deletes all. */
    static Tally take(Path directory) throws IOException {
        Tally tally = new Tally();
        try (Stream<Path> all = Files.walk(directory)) {
            for (Path file :
                    all.filter(it -> it.getFileName().toString().startsWith("part-"))
                            .toArray(Path[]::new)) {
                try (Stream<String> lines = Files.lines(file)) {
                    lines.forEach(
                            line ->
                                    tally.add(
                                            1, (file.getParent().getFileName() + line).hashCode()));
                }
            }
        } finally {
            Directories.delete(directory);
        }
        return tally;
    }
}
