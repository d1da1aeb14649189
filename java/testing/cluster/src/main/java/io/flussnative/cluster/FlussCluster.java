package io.flussnative.cluster;

import static io.flussnative.cluster.FlussServer.INTERNAL_LISTENER;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * ZooKeeper, a coordinator and tablet servers as child processes on loopback. They and their files
 * are gone after {@link #close()}, or when this process ends in any way.
 */
public final class FlussCluster implements FlussServers {
    // By name: these classes load only with the server jar.
    private static final String ZOOKEEPER = "io.flussnative.cluster.child.ZooKeeperMain";
    private static final String EDIT_NODE = "io.flussnative.cluster.child.EditNodeMain";
    private static final String COORDINATOR =
            "org.apache.fluss.server.coordinator.CoordinatorServer";
    private static final String TABLET_SERVER = "org.apache.fluss.server.tablet.TabletServer";

    private final Path dir;
    private final int zooKeeperPort = Loopback.freePort();
    private final ChildProcess zooKeeper;
    private final FlussServer coordinator;
    private final List<FlussServer> tabletServers = new ArrayList<>();

    private FlussCluster(Path dir, ClusterBuilder settings) {
        this.dir = dir;
        List<Path> jars = List.of(ServerJars.bundled("fluss-server.jar"));
        List<String> command = ServerJars.javaCommand(List.of(), jars, ZOOKEEPER);
        command.addAll(List.of(Loopback.HOST, String.valueOf(zooKeeperPort), dir.toString()));
        zooKeeper = new ChildProcess(dir.resolve("zookeeper"), command, Map.of());

        Map<String, String> config = new LinkedHashMap<>();
        config.put("zookeeper.address", Loopback.address(zooKeeperPort));
        config.put("remote.data.dir", remoteDataDir().toString());
        config.putAll(settings.config);
        if (settings.warehouse != null) {
            config.putAll(settings.warehouse.serverSettings(dir));
        }
        coordinator = new FlussServer(COORDINATOR, dir.resolve("coordinator"), config, settings);
        for (int id = 0; id < settings.tabletServers; id++) {
            config.put("tablet-server.id", String.valueOf(id));
            Path home = dir.resolve("tablet-server-" + id);
            tabletServers.add(new FlussServer(TABLET_SERVER, home, config, settings));
        }
    }

    public static ClusterBuilder builder() {
        return new ClusterBuilder();
    }

    static FlussCluster start(ClusterBuilder settings) {
        Path dir = Directories.createTemporary("fluss-cluster-");
        FlussCluster cluster = null;
        try {
            cluster = new FlussCluster(dir, settings);
            cluster.startAll();
            return cluster;
        } catch (RuntimeException e) {
            if (cluster != null) {
                cluster.close();
            }
            Directories.delete(dir);
            throw e;
        }
    }

    /** The built-in plaintext listener of the coordinator, then of each tablet server. */
    @Override
    public String bootstrapServers() {
        return bootstrapServers(INTERNAL_LISTENER);
    }

    /** The named listener of the coordinator, then of each tablet server. */
    public String bootstrapServers(String listener) {
        return servers().map(server -> server.address(listener)).collect(Collectors.joining(","));
    }

    /** Those in front of the tablet servers' proxied listeners. */
    public List<TcpProxy> proxies() {
        return tabletServers.stream()
                .flatMap(server -> server.proxies.values().stream())
                .collect(Collectors.toList());
    }

    /** Where remote log and snapshots go, unless {@code remote.data.dir} was set. */
    public Path remoteDataDir() {
        return dir.resolve("remote");
    }

    /** Holds a folder for each server, with its data and its {@code output.log}. */
    public Path directory() {
        return dir;
    }

    /** Where the log of a table's bucket 0 starts on the disk of tablet server 0. */
    public long firstLocalOffset(String database, String table) {
        return Long.parseLong(
                localSegments(database, table).get(0).getFileName().toString().replace(".log", ""));
    }

    private static File firstBucketIn(File table) {
        File[] partitions = table.listFiles((parent, name) -> name.matches(".+-p\\d+"));
        return new File(
                partitions != null && partitions.length == 1 ? partitions[0] : table, "log-0");
    }

    /**
     * The log files of bucket 0 of a table or its only partition, on tablet server 0, from old to
     * new.
     */
    public List<Path> localSegments(String database, String table) {
        File[] folders =
                dir.resolve("tablet-server-0/data")
                        .resolve(database)
                        .toFile()
                        .listFiles((parent, name) -> name.matches(Pattern.quote(table) + "-\\d+"));
        File[] segments =
                folders == null || folders.length != 1
                        ? null
                        : firstBucketIn(folders[0])
                                .listFiles((parent, name) -> name.endsWith(".log"));
        if (segments == null) {
            throw new IllegalStateException("Tablet server 0 has no bucket 0 of " + table);
        }
        return Stream.of(segments).map(File::toPath).sorted().collect(Collectors.toList());
    }

    /**
     * How often the coordinator has noticed a new table of this name. No call tells that, only its
     * log.
     */
    public long timesNoticed(String table) {
        String line = "New table: " + table + " with id ";
        return coordinator.process.output().lines().filter(it -> it.contains(line)).count();
    }

    /** How often the coordinator has given up waiting for the tiering of a table. */
    long tieringTimeouts() {
        return coordinator
                .process
                .output()
                .lines()
                .filter(it -> it.contains("is timeout, change it to PENDING"))
                .count();
    }

    /**
     * Replaces text in the JSON that describes a table. The servers then tell clients what only a
     * later version of Fluss would let a user set.
     */
    public void editTable(String database, String table, String oldText, String newText) {
        List<Path> jars = List.of(ServerJars.bundled("fluss-server.jar"));
        List<String> command = ServerJars.javaCommand(List.of(), jars, EDIT_NODE);
        String node = "/fluss/metadata/databases/" + database + "/tables/" + table;
        command.addAll(List.of(Loopback.address(zooKeeperPort), node, oldText, newText));
        Command.run(new ProcessBuilder(command));
    }

    /** Shuts a tablet server down in order, which first moves its leaders. */
    public void stopTabletServer(int id) {
        tabletServer(id).process.stop();
        awaitAgreement();
    }

    /**
     * Kills a tablet server, and returns once the others know that it is gone. Rows that were
     * acknowledged before this call survive. With one replica, rows written during it may not.
     */
    public void killTabletServer(int id) {
        tabletServer(id).awaitSavedHighWatermarks();
        tabletServer(id).process.kill();
        awaitAgreement();
    }

    /** Starts a tablet server again, with its ports and data. */
    public void startTabletServer(int id) {
        restart(tabletServer(id));
    }

    /** Restarts the tablet servers so that they take no KV snapshots, or take them again. */
    public void setSnapshotsPaused(boolean paused) {
        String[] settings =
                paused ? new String[] {"-D", "kv.snapshot.interval=0ms"} : new String[0];
        for (int id = 0; id < tabletServers.size(); id++) {
            killTabletServer(id);
            restart(tabletServer(id), settings);
        }
    }

    public void killCoordinator() {
        coordinator.process.kill();
    }

    public void startCoordinator() {
        restart(coordinator);
    }

    @Override
    public void close() {
        servers().forEach(server -> server.process.kill());
        servers().forEach(server -> server.proxies.values().forEach(TcpProxy::close));
        zooKeeper.kill();
        Directories.delete(dir);
    }

    private void startAll() {
        zooKeeper.start();
        zooKeeper.awaitReady(() -> Loopback.accepts(zooKeeperPort));
        // The coordinator can miss for good a tablet server that registers while it starts.
        coordinator.process.start();
        awaitListing(coordinator, 0);
        tabletServers.forEach(server -> server.process.start());
        tabletServers.forEach(FlussCluster::awaitListening);
        awaitAgreement();
    }

    private void restart(FlussServer server, String... furtherArguments) {
        server.process.start(furtherArguments);
        awaitListening(server);
        awaitAgreement();
    }

    private static void awaitListening(FlussServer server) {
        server.process.awaitReady(() -> Loopback.accepts(server.port(INTERNAL_LISTENER)));
    }

    /** Waits until each running server lists the running tablet servers. */
    private void awaitAgreement() {
        if (!coordinator.process.isAlive()) {
            return; // Only the coordinator spreads the news.
        }
        long running = tabletServers.stream().filter(server -> server.process.isAlive()).count();
        servers()
                .filter(server -> server.process.isAlive())
                .forEach(server -> awaitListing(server, running));
    }

    private static void awaitListing(FlussServer server, long tabletServers) {
        int port = server.port(INTERNAL_LISTENER);
        server.process.awaitReady(() -> MetadataProbe.knows(port, tabletServers));
    }

    private Stream<FlussServer> servers() {
        return Stream.concat(Stream.of(coordinator), tabletServers.stream());
    }

    private FlussServer tabletServer(int id) {
        if (id < 0 || id >= tabletServers.size()) {
            throw new IllegalArgumentException(
                    "No tablet server " + id + "; ids are 0 to " + (tabletServers.size() - 1));
        }
        return tabletServers.get(id);
    }

    /** The CPU that the running tablet servers have used so far. */
    public Duration cpuOfTabletServers() {
        return tabletServers.stream()
                .flatMap(it -> ProcessHandle.of(it.process.pid()).stream())
                .flatMap(it -> it.info().totalCpuDuration().stream())
                .reduce(Duration.ZERO, Duration::plus);
    }
}
