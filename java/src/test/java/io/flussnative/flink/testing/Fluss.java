package io.flussnative.flink.testing;

import io.flussnative.cluster.ClusterBuilder;
import io.flussnative.cluster.FlussCluster;
import java.util.Map;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.config.Configuration;

/** A Fluss cluster of child processes. They end with this JVM at the latest. */
public final class Fluss implements AutoCloseable {
    public static final String DATABASE = "fluss";
    public static final int SHARED_SERVERS = 2;
    public static final String OPEN_LISTENER = "PUBLIC";
    public static final String SASL_LISTENER = "SECURE";
    public static final Map<String, String> PASSWORDS =
            Map.of("root", "root-s3cret", "guest", "guest-s3cret");

    private static Fluss shared;
    private static Fluss onLocalFiles;

    private final FlussCluster cluster;

    /** What a catalog needs beside the servers' addresses. */
    final Map<String, String> catalogOptions;

    public Fluss(ClusterBuilder builder) {
        this(builder, Map.of());
    }

    Fluss(ClusterBuilder builder, Map<String, String> catalogOptions) {
        this.catalogOptions = catalogOptions;
        cluster = builder.start();
    }

    /** Clients of the default listener, and the users root and ANONYMOUS, may do anything. */
    public static synchronized Fluss shared() {
        if (shared == null) {
            shared =
                    new Fluss(
                            FlussCluster.builder()
                                    .tabletServers(SHARED_SERVERS)
                                    .listener(OPEN_LISTENER)
                                    .saslListener(SASL_LISTENER, PASSWORDS)
                                    .config("authorizer.enabled", "true")
                                    .config("super.users", "User:root;User:ANONYMOUS")
                                    .config("kv.snapshot.interval", "1s")
                                    .config("log.replica.fetch.wait-max-time", "50ms")
                                    .config("log.replica.fetch.backoff-interval", "100ms"));
        }
        return shared;
    }

    /** Like {@link #tiering}, with a folder for remote storage. */
    public static synchronized Fluss onLocalFiles() {
        if (onLocalFiles == null) {
            onLocalFiles = new Fluss(tiering());
        }
        return onLocalFiles;
    }

    /** A cluster that soon moves everything to remote storage. A segment holds a few batches. */
    public static ClusterBuilder tiering() {
        return FlussCluster.builder()
                .config("log.segment.file-size", "16kb")
                .config("log.index.file-size", "4kb")
                .config("log.index.interval-size", "1kb")
                .config("kv.snapshot.interval", "1s")
                .config("remote.log.task-interval-duration", "200ms");
    }

    public FlussCluster cluster() {
        return cluster;
    }

    /** Kills a tablet server, acts, and brings the server back for the tests that follow. */
    public void withoutTabletServer(int id, Runnable action) {
        cluster.killTabletServer(id);
        try {
            action.run();
        } finally {
            cluster.startTabletServer(id);
        }
    }

    /** No KV snapshot is taken until the test ends, so that what it writes stays in the log. */
    public void pauseSnapshots() {
        cluster.setSnapshotsPaused(true);
        Cleanup.afterTest(() -> cluster.setSnapshotsPaused(false));
    }

    Connection connect() {
        Configuration config = new Configuration();
        config.setString("bootstrap.servers", cluster.bootstrapServers());
        config.setString("client.writer.batch-size", "512kb");
        // Even a flush waits this long.
        config.setString("client.writer.batch-timeout", "10ms");
        config.setString("client.writer.dynamic-batch-size.enabled", "false");
        config.setString("client.writer.bucket.no-key-assigner", "ROUND_ROBIN");
        config.setString("netty.client.num-network-threads", "1");
        return ConnectionFactory.createConnection(config);
    }

    @Override
    public void close() {
        cluster.close();
    }
}
