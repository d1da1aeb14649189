package io.flussnative.cluster;

import java.nio.file.Path;

/** What a JVM holds after a garbage collection, by Linux's /proc. */
public final class Footprint {
    public final long threads;
    public final long descriptors;
    public final long residentMegabytes;

    /** How many different copies of the native library are mapped. */
    public final long libraries;

    Footprint(Path javaHome, long pid) {
        Command.run(
                new ProcessBuilder(
                        javaHome.resolve("bin/jcmd").toString(), String.valueOf(pid), "GC.run"));
        Path proc = Path.of("/proc", String.valueOf(pid));
        threads = Directories.list(proc.resolve("task")).size();
        descriptors = Directories.list(proc.resolve("fd")).size();
        String status = Directories.read(proc.resolve("status"));
        residentMegabytes =
                Long.parseLong(status.replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1")) >> 10;
        libraries =
                Directories.read(proc.resolve("maps"))
                        .lines()
                        .filter(mapping -> mapping.contains("libfluss_flink_native"))
                        .map(mapping -> mapping.split(" +")[4])
                        .distinct()
                        .count();
    }

    @Override
    public String toString() {
        return String.format(
                "%d threads, %d descriptors, %d MB", threads, descriptors, residentMegabytes);
    }
}
