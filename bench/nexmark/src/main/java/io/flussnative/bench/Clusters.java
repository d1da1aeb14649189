package io.flussnative.bench;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Tables;
import io.flussnative.cluster.ClusterBuilder;
import io.flussnative.cluster.FlussCluster;
import io.flussnative.cluster.S3Server;
import io.flussnative.cluster.TcpProxy;
import java.io.Closeable;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** The benchmark's Fluss clusters, each of which starts on first use. */
public final class Clusters implements Closeable {
    public static final int SEGMENT_BYTES = 256 << 20;

    private final String givenServers;
    private final Map<Dataset.Home, FlussCluster> clusters = new EnumMap<>(Dataset.Home.class);
    private final Map<Dataset.Home, Tables> tables = new EnumMap<>(Dataset.Home.class);
    private S3Server s3;

    /** With {@code givenServers}, that cluster holds the local logs. */
    Clusters(String givenServers) {
        this.givenServers = givenServers;
    }

    public Tables tables(Dataset.Home home) {
        return tables.computeIfAbsent(home, unused -> new Tables(bootstrapServers(home)));
    }

    public FlussCluster cluster(Dataset.Home home) {
        return clusters.computeIfAbsent(home, this::start);
    }

    /** All that readers get from S3 passes through it. */
    public TcpProxy store() {
        return s3.proxy();
    }

    String bootstrapServers(Dataset.Home home) {
        boolean given = home == Dataset.Home.LOCAL_LOG && givenServers != null;
        return given ? givenServers : cluster(home).bootstrapServers();
    }

    @Override
    public void close() throws IOException {
        try {
            for (Tables each : tables.values()) {
                each.close();
            }
        } finally {
            clusters.values().forEach(FlussCluster::close);
            Optional.ofNullable(s3).ifPresent(S3Server::close);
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
        if (home == Dataset.Home.REMOTE_LOG) {
            s3 = S3Server.start();
            builder.remoteDataOn(s3)
                    .config("log.segment.file-size", SEGMENT_BYTES + "b")
                    .config("remote.log.task-interval-duration", "2s");
        } else if (home == Dataset.Home.KV_SNAPSHOT) {
            builder.config("kv.snapshot.interval", "20s");
        } else {
            // A snapshot would compete with the job for the processor, and move log off the server.
            builder.config("kv.snapshot.interval", "0s")
                    .config("remote.log.task-interval-duration", "0s");
        }
        return builder.start();
    }
}
