package io.flussnative.cluster;

import io.flussnative.cluster.child.ServerMain;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A coordinator or tablet server. Its ports and data outlive its process. */
final class FlussServer {
    static final String INTERNAL_LISTENER = "FLUSS";
    private static final int SAVE_MILLIS = 150;
    private static final int SAVE_DEADLINE_MILLIS = 3000;

    final ChildProcess process;
    final Map<String, TcpProxy> proxies = new LinkedHashMap<>();
    private final Path dataDir;
    private final Map<String, Integer> ports = new LinkedHashMap<>();

    FlussServer(String mainClass, Path dir, Map<String, String> config, ClusterBuilder settings) {
        dataDir = dir.resolve("data");
        settings.listeners.forEach(listener -> ports.put(listener, Loopback.freePort()));

        settings.proxiedListeners.forEach(
                listener -> proxies.put(listener, new TcpProxy(port(listener))));

        List<String> options = new ArrayList<>(settings.jvmOptions);
        // RocksDB and Netty unpack their libraries there, and a killed server leaves them behind.
        options.add("-Djava.io.tmpdir=" + dir);
        List<Path> jars = List.of(ServerJars.server());
        List<String> command = ServerJars.javaCommand(options, jars, ServerMain.class.getName());
        command.addAll(List.of(mainClass, "--configDir", dir.toString()));

        Map<String, String> all = new LinkedHashMap<>(config);
        all.put("data.dir", dataDir.toString());
        all.put("bind.listeners", listeners(listener -> Loopback.address(port(listener))));
        all.put("advertised.listeners", listeners(this::address));
        // Fluss needs the file, but cuts its values at a '#', so the settings go as arguments.
        Directories.write(dir.resolve("server.yaml"), "");
        all.forEach((key, value) -> command.addAll(List.of("-D", key + "=" + value)));

        settings.plugins.forEach(
                (name, pluginJars) -> {
                    Path folder = dir.resolve("plugins").resolve(name);
                    pluginJars.forEach(
                            jar -> Directories.link(folder.resolve(jar.getFileName()), jar));
                });
        Map<String, String> environment = new LinkedHashMap<>(settings.environment);
        environment.put("FLUSS_PLUGINS_DIR", dir.resolve("plugins").toString());
        process = new ChildProcess(dir, command, environment);
    }

    int port(String listener) {
        Integer port = ports.get(listener);
        if (port == null) {
            throw new IllegalArgumentException(
                    "No listener " + listener + "; the listeners are " + ports.keySet());
        }
        return port;
    }

    String address(String listener) {
        return proxies.containsKey(listener)
                ? proxies.get(listener).address()
                : Loopback.address(port(listener));
    }

    /** On its return Fluss cuts each log back to the high watermark that it last saved. */
    void awaitSavedHighWatermarks() {
        if (process.isAlive()) {
            File saved = dataDir.resolve("high-watermark-checkpoint").toFile();
            long now = System.currentTimeMillis();
            // A server without buckets never writes the file.
            process.awaitReady(
                    () ->
                            saved.lastModified() > now + SAVE_MILLIS
                                    || System.currentTimeMillis() > now + SAVE_DEADLINE_MILLIS);
        }
    }

    private String listeners(UnaryOperator<String> addressOf) {
        return ports.keySet().stream()
                .map(listener -> listener + "://" + addressOf.apply(listener))
                .collect(Collectors.joining(","));
    }
}
