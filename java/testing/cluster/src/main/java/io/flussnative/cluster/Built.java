package io.flussnative.cluster;

import java.nio.file.Path;

/** What the build has left for tests and benchmarks. */
public final class Built {
    private Built() {}

    /** A file in Cargo's release folder. */
    public static Path byCargo(String name) {
        return ServerJars.bundled("../../../../build/native-library/target/release/" + name)
                .normalize();
    }

    /** The stock connector 0.9.1 for Flink 1.20. */
    public static Path stockJar() {
        return ServerJars.tiering().stream()
                .filter(jar -> jar.getFileName().toString().startsWith("fluss-flink-1.20"))
                .findAny()
                .orElseThrow();
    }
}
