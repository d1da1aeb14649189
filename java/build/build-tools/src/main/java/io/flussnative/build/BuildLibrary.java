package io.flussnative.build;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the Rust library, and lays it and its notices out as they go in the jar. */
public final class BuildLibrary {
    private static final String LIBRARY_CRATE = "fluss-flink-jni";
    private static final String LIBRARY_FILE = System.mapLibraryName("fluss_flink_native");

    private BuildLibrary() {}

    /**
     * Takes the Cargo workspace, the resource folder to fill, further options for Cargo, and for a
     * release a folder that has a built library for each platform.
     */
    public static void main(String[] args) throws Exception {
        Path workspace = Path.of(args[0]);
        Path resources = Path.of(args[1]);
        Path libraries = resources.resolve("io/flussnative/lib");
        String options = Objects.toString(args[2], "");
        boolean isRelease = args.length > 3 && args[3] != null && !args[3].isEmpty();

        String host = run(workspace, "rustc --print host-tuple").trim();
        String metadataCommand =
                "cargo metadata --quiet --locked --format-version 1"
                        + (isRelease ? "" : " --filter-platform " + host);
        JsonObject metadata =
                JsonParser.parseString(run(workspace, metadataCommand)).getAsJsonObject();
        update(
                resources.resolve("META-INF/licenses/rust-crates.txt"),
                new CrateNotices(metadata).of(LIBRARY_CRATE).getBytes(StandardCharsets.UTF_8));

        if (isRelease) {
            packAll(Path.of(args[3]), libraries);
            return;
        }
        Path built = buildLibrary(workspace, options).getParent();
        pack(built.resolve(LIBRARY_FILE), libraries.resolve(platform(host)));
        // Cargo's target folder can be anywhere, and tests and users look for its commands here.
        Path link = resources.resolveSibling("release");
        Files.deleteIfExists(link);
        Files.createSymbolicLink(link, built);
    }

    /** Returns the library's file. */
    private static Path buildLibrary(Path workspace, String options) throws Exception {
        String command =
                "cargo build --quiet --release --locked --message-format json-render-diagnostics ";
        return run(workspace, command + options)
                .lines()
                .map(it -> JsonParser.parseString(it).getAsJsonObject().getAsJsonArray("filenames"))
                .filter(Objects::nonNull)
                .flatMap(it -> it.asList().stream())
                .map(it -> Path.of(it.getAsString()))
                .filter(it -> it.endsWith(LIBRARY_FILE))
                .findAny()
                .orElseThrow();
    }

    private static void packAll(Path prebuilt, Path libraries) throws Exception {
        List<Path> files;
        try (Stream<Path> found =
                Files.find(prebuilt, 2, (path, attributes) -> attributes.isRegularFile())) {
            files = found.collect(Collectors.toList());
        }
        if (files.isEmpty()) {
            throw new IOException(prebuilt + " holds no library");
        }
        for (Path file : files) {
            pack(file, libraries.resolve(file.getParent().getFileName()));
        }
    }

    private static void pack(Path library, Path folder) throws Exception {
        byte[] content = Files.readAllBytes(library);
        BigInteger digest = new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(content));
        update(folder.resolve(library.getFileName()), content);
        update(
                folder.resolve(library.getFileName() + ".sha256"),
                String.format("%064x%n", digest).getBytes(StandardCharsets.US_ASCII));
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
