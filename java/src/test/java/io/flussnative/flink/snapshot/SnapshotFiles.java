package io.flussnative.flink.snapshot;

import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;

/** The latest snapshot of a table's bucket 0 on local files. Servers pass on any change to it. */
public final class SnapshotFiles {
    private static final ObjectMapper JSON = new ObjectMapper();

    final Path directory;
    public final Path metadata;

    public SnapshotFiles(Fluss fluss, TestTable table) {
        directory =
                fluss.cluster()
                        .remoteDataDir()
                        .resolve("kv/" + Fluss.DATABASE + "/" + table + "-" + table.id() + "/0");
        metadata = directory.resolve("snap-" + table.snapshotId()).resolve("_METADATA");
    }

    /** RocksDB ignores it, but the native reader cannot know that. */
    void addUnknownFile() throws IOException {
        JsonNode snapshot = JSON.readTree(metadata.toFile());
        add(handles(snapshot, "private"), Files.writeString(directory.resolve("FUTURE"), "news"));
        JSON.writeValue(metadata.toFile(), snapshot);
    }

    /** Makes the snapshot consist of the files of a RocksDB checkpoint. */
    void replaceBy(Path checkpoint) throws IOException {
        JsonNode snapshot = JSON.readTree(metadata.toFile());
        handles(snapshot, "shared").removeAll();
        ArrayNode handles = handles(snapshot, "private").removeAll();
        try (Stream<Path> files = Files.list(checkpoint)) {
            files.forEach(file -> add(handles, file));
        }
        JSON.writeValue(metadata.toFile(), snapshot);
    }

    Path firstSst() throws IOException {
        String path =
                handles(JSON.readTree(metadata.toFile()), "shared")
                        .get(0)
                        .findValue("path")
                        .asText();
        return Path.of(path.replaceFirst("^file:", ""));
    }

    private static ArrayNode handles(JsonNode snapshot, String kind) {
        return (ArrayNode) snapshot.findValue(kind + "_file_handles");
    }

    private static void add(ArrayNode handles, Path file) {
        handles.addObject()
                .put("local_path", file.getFileName().toString())
                .putObject("kv_file_handle")
                .put("path", file.toString())
                .put("size", file.toFile().length());
    }
}
