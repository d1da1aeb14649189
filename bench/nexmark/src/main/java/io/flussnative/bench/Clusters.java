package io.flussnative.bench;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Tables;
import io.flussnative.cluster.ClusterBuilder;
import io.flussnative.cluster.FlussCluster;
import io.flussnative.cluster.HdfsServer;
import io.flussnative.cluster.S3Server;
import io.flussnative.cluster.TcpProxy;
import io.flussnative.cluster.TieringService;
import io.flussnative.cluster.Warehouse;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The benchmark's Fluss clusters, each of which starts on first use. */
public final class Clusters implements Closeable {
    public static final int SEGMENT_BYTES = 256 << 20;

    private static final Duration TIERING_DEADLINE = Duration.ofHours(1);

    private final Map<Dataset.Home, String> givenServers;
    private final Map<Dataset.Home, FlussCluster> clusters = new EnumMap<>(Dataset.Home.class);
    private final Map<Dataset.Home, Tables> tables = new EnumMap<>(Dataset.Home.class);
    private final Map<Dataset.Home, Warehouse> warehouses =
            new EnumMap<>(
                    Map.of(
                            Dataset.Home.PAIMON,
                            Warehouse.onLocalFiles(Warehouse.Format.PAIMON),
                            Dataset.Home.ICEBERG,
                            Warehouse.onLocalFiles(Warehouse.Format.ICEBERG)));
    private final Map<Dataset.Home, TieringService> tiering = new EnumMap<>(Dataset.Home.class);
    private S3Server s3;
    private HdfsServer hdfs;

    /** The given clusters are used instead of new ones. */
    Clusters(Map<Dataset.Home, String> givenServers) {
        this.givenServers = givenServers;
    }

    public Tables tables(Dataset.Home home) {
        return tables.computeIfAbsent(home, this::connect);
    }

    private Tables connect(Dataset.Home home) {
        String servers = bootstrapServers(home);
        boolean needsKeys = home == Dataset.Home.PAIMON_ON_S3;
        return new Tables(servers, needsKeys ? warehouses.get(home).catalogOptions() : Map.of());
    }

    public FlussCluster cluster(Dataset.Home home) {
        return clusters.computeIfAbsent(home, this::start);
    }

    /** All that readers get from S3 passes through it. */
    public TcpProxy store() {
        return s3.proxy();
    }

    /**
     * Returns once the lake has so many rows of the dataset. A given cluster must tier them itself.
     */
    public void tier(Dataset dataset, long rows) throws InterruptedException {
        Dataset.Home home = dataset.home();
        BooleanSupplier isDone = () -> tables(home).tieredRows(dataset) >= rows;
        if (isDone.getAsBoolean()) {
            return;
        }
        System.out.println("Tiering " + dataset.table());
        if (givenServers.containsKey(home)) {
            while (!isDone.getAsBoolean()) {
                Thread.sleep(1000);
            }
            return;
        }
        tiering.computeIfAbsent(
                        home,
                        unused ->
                                new TieringService(
                                        cluster(home),
                                        warehouses.get(home),
                                        "-XX:TieredStopAtLevel=4",
                                        "-Xmx3g"))
                .runUntil(TIERING_DEADLINE, isDone);
    }

    /** Returns once bucket 0 of the dataset has only its newest segment left on the server. */
    public void awaitRemoteLog(Dataset dataset) throws InterruptedException {
        System.out.println("Waiting for the log to move to S3");
        Instant deadline = Instant.now().plus(TIERING_DEADLINE);
        while (cluster(dataset.home()).localSegments(Dataset.DATABASE, dataset.table()).size()
                > 1) {
            if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException(
                        "The log of " + dataset.table() + " was not tiered");
            }
            Thread.sleep(200);
        }
    }

    /** Of each cluster that is in use. */
    Map<Dataset.Home, String> bootstrapServers() {
        Map<Dataset.Home, String> servers = new EnumMap<>(Dataset.Home.class);
        tables.keySet().forEach(home -> servers.put(home, bootstrapServers(home)));
        return servers;
    }

    private String bootstrapServers(Dataset.Home home) {
        return givenServers.containsKey(home)
                ? givenServers.get(home)
                : cluster(home).bootstrapServers();
    }

    @Override
    public void close() throws IOException {
        try {
            for (Tables each : tables.values()) {
                each.close();
            }
        } finally {
            tiering.values().forEach(TieringService::close);
            clusters.values().forEach(FlussCluster::close);
            Optional.ofNullable(s3).ifPresent(S3Server::close);
            Optional.ofNullable(hdfs).ifPresent(HdfsServer::close);
        }
    }

    private FlussCluster start(Dataset.Home home) {
        System.out.println("Starting ZooKeeper, a coordinator and a tablet server");
        // Unlike a test, a benchmark must not wait for the servers: Fluss's defaults, and full JIT.
        ClusterBuilder builder =
                FlussCluster.builder()
                        .jvmOption("-XX:TieredStopAtLevel=4")
                        .jvmOption("-Xms1g")
                        .jvmOption("-Xmx2g")
                        .config("log.replica.high-watermark.checkpoint-interval", "1s");
        if (home == Dataset.Home.REMOTE_LOG || home == Dataset.Home.SHORT_REMOTE_SEGMENTS) {
            s3 = Objects.requireNonNullElseGet(s3, S3Server::start);
            builder.remoteDataOn(s3)
                    .config("remote.data.dir", "s3://" + S3Server.BUCKET + "/" + home)
                    .config(
                            "log.segment.file-size",
                            home == Dataset.Home.REMOTE_LOG ? SEGMENT_BYTES + "b" : "16mb")
                    .config("remote.log.task-interval-duration", "2s");
        } else if (home == Dataset.Home.KV_SNAPSHOT) {
            builder.config("kv.snapshot.interval", "20s");
        } else {
            // A snapshot would compete with the job for the processor, and move log off the server.
            builder.config("kv.snapshot.interval", "0s")
                    .config("remote.log.task-interval-duration", "0s");
        }
        if (home == Dataset.Home.PAIMON_ON_S3) {
            s3 = Objects.requireNonNullElseGet(s3, S3Server::start);
            warehouses.put(home, Warehouse.on(s3, Warehouse.Format.PAIMON));
        } else if (home == Dataset.Home.PAIMON_ON_HDFS) {
            hdfs = new HdfsServer(false);
            warehouses.put(home, Warehouse.on(hdfs, Warehouse.Format.PAIMON));
        }
        Optional.ofNullable(warehouses.get(home)).ifPresent(builder::lake);
        return builder.start();
    }
}
