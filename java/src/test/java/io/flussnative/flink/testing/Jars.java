package io.flussnative.flink.testing;

import io.flussnative.cluster.S3Server;
import io.flussnative.flink.NativeFlussSource;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The jars of this JVM's class path, for processes that need them too. */
public final class Jars {
    private Jars() {}

    public static Path ours() {
        return holding(NativeFlussSource.class.getName());
    }

    /** Ours, and stock's plugins for S3 and Paimon with all that they need. */
    public static List<Path> withPlugins() {
        return List.of(
                ours(),
                S3Server.flussPlugin(),
                holding("org.apache.fluss.lake.paimon.PaimonLakeStorage"),
                holding("org.apache.paimon.table.Table"),
                holding("org.apache.paimon.s3.S3Loader"),
                holding("org.apache.hadoop.hdfs.HdfsConfiguration"),
                holding("org.apache.hadoop.mapreduce.InputFormat"));
    }

    public static Path holding(String className) {
        URL file = Jars.class.getClassLoader().getResource(className.replace('.', '/') + ".class");
        return Path.of(URI.create(file.getPath().replaceAll("!/.*", "")));
    }

    /** Adds a class that has no inner ones to a jar, which is made if need be. */
    public static Path add(Class<?> type, Path jar) throws IOException {
        String name = type.getName().replace('.', '/') + ".class";
        try (FileSystem zip =
                        FileSystems.newFileSystem(
                                URI.create("jar:" + jar.toUri()), Map.of("create", "true"));
                InputStream bytes = type.getClassLoader().getResourceAsStream(name)) {
            Files.createDirectories(zip.getPath(name).getParent());
            Files.copy(bytes, zip.getPath(name));
        }
        return jar;
    }

    public static boolean hasConnector091() {
        return ours().toString().endsWith("-0.9.1.jar");
    }
}
