package io.flussnative.bench;

import io.flussnative.cluster.HdfsServer;
import io.flussnative.cluster.Warehouse;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Where the Maven build leaves what the benchmark runs. */
public final class BuildOutput {
    private BuildOutput() {}

    public static Path generator() {
        return target("generator/bin/nexmark-generator");
    }

    public static Path pythonReads() {
        return target("../../python/reads.py");
    }

    static Path stockJar() {
        return target("stock/fluss-flink-1.20.jar");
    }

    /** Flink's own Parquet format, which lies beside the libraries it needs. */
    static Path parquetJar() {
        return target("parquet/flink-parquet.jar");
    }

    /** The jar of `make demo`, which reads no lakes. */
    static Path demoJar() {
        Path whole = nativeJar("0.9.1");
        return whole.resolveSibling("demo").resolve(whole.getFileName());
    }

    static Path nativeJar(String fluss) {
        return target(
                String.format(
                        "../../../java/dist/flink-1.20-fluss-%s/target/fluss-flink-native-1.20-%1$s.jar",
                        fluss));
    }

    /** The benchmark, Flink, one connector, and Fluss's plugins for S3 and lakes. */
    static String classPath(Path connector) throws IOException {
        if (!Files.isRegularFile(connector)) {
            throw new IOException("There is no connector jar " + connector + "; run 'make build'");
        }
        String libraries = Files.readString(target("classpath")).strip();
        Set<String> entries =
                new LinkedHashSet<>(
                        List.of(ownClasses().toString(), libraries, connector.toString()));
        for (Warehouse.Format format : Warehouse.Format.values()) {
            Warehouse.jars(format).forEach(jar -> entries.add(jar.toString()));
        }
        entries.add(HdfsServer.flussPlugin().toString());
        if (connector.equals(parquetJar())) {
            entries.add(parquetJar().resolveSibling("*").toString());
        }
        return String.join(File.pathSeparator, entries);
    }

    static Path target(String name) {
        return ownClasses().resolveSibling(name).normalize();
    }

    private static Path ownClasses() {
        try {
            return Path.of(
                    BuildOutput.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException("Cannot locate the benchmark's classes", e);
        }
    }
}
