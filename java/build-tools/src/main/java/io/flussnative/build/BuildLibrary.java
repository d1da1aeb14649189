package io.flussnative.build;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Builds the Rust library, and lays it and its notices out as they go in the jar. */
public final class BuildLibrary {
    private static final String LIBRARY_CRATE = "fluss-flink-jni";

    private BuildLibrary() {}

    /** Takes the Cargo workspace and the resource folder to fill. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Path workspace = Path.of(args[0]);
        Path resources = Path.of(args[1]);

        run(workspace, "cargo build --release --locked --workspace");
        String host = run(workspace, "rustc --print host-tuple").trim();
        JsonObject metadata =
                JsonParser.parseString(
                                run(
                                        workspace,
                                        "cargo metadata --locked --format-version 1"
                                                + " --filter-platform "
                                                + host))
                        .getAsJsonObject();

        String file = System.mapLibraryName("fluss_flink_native");
        Path built = Path.of(metadata.get("target_directory").getAsString(), "release", file);
        update(
                resources.resolve("io/flussnative/lib").resolve(platform(host)).resolve(file),
                Files.readAllBytes(built));
        update(
                resources.resolve("META-INF/licenses/rust-crates.txt"),
                new CrateNotices(metadata).of(LIBRARY_CRATE).getBytes(StandardCharsets.UTF_8));
    }

    private static String platform(String host) throws IOException {
        String arch = host.substring(0, host.indexOf('-'));
        if (host.contains("-linux")) {
            return "linux-" + arch;
        }
        if (host.contains("-darwin")) {
            return "macos-" + arch;
        }
        throw new IOException("The library builds on Linux and macOS, not on " + host);
    }

    /** Leaves an unchanged file alone, so that Maven does not compress it again. */
    private static void update(Path file, byte[] content) throws IOException {
        if (!Files.exists(file) || !Arrays.equals(Files.readAllBytes(file), content)) {
            Files.createDirectories(file.getParent());
            Files.write(file, content);
        }
    }

    private static String run(Path directory, String command)
            throws IOException, InterruptedException {
        Process process =
                new ProcessBuilder(command.split(" "))
                        .directory(directory.toFile())
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException("`" + command + "` exited with " + process.exitValue());
        }
        return output;
    }
}
