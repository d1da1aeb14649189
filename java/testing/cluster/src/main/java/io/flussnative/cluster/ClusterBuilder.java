package io.flussnative.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The settings of a {@link FlussCluster}. */
public final class ClusterBuilder {
    private static final String PLAIN_LOGIN_MODULE =
            "org.apache.fluss.security.auth.sasl.plain.PlainLoginModule";

    int tabletServers = 1;
    Warehouse warehouse;
    final Map<String, String> config = new LinkedHashMap<>();
    final Set<String> listeners = new LinkedHashSet<>(List.of(FlussServer.INTERNAL_LISTENER));
    final Set<String> proxiedListeners = new LinkedHashSet<>();
    final List<String> jvmOptions = new ArrayList<>();
    final Map<String, List<Path>> plugins = new LinkedHashMap<>();

    final Map<String, String> environment = new LinkedHashMap<>();

    ClusterBuilder() {
        config("netty.server.num-network-threads", "2");
        config("netty.server.num-worker-threads", "4");
        config("netty.client.num-network-threads", "1");
        config("server.background.threads", "2");
        config("log.replica.high-watermark.checkpoint-interval", "200ms");
        config("tablet-server.controlled-shutdown.retry-interval", "100ms");
    }

    /** How many tablet servers to start; one by default. Their ids count from 0. */
    public ClusterBuilder tabletServers(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("A cluster needs a tablet server, got " + count);
        }
        tabletServers = count;
        return this;
    }

    /** A Fluss setting for every server. */
    public ClusterBuilder config(String key, String value) {
        config.put(key, value);
        return this;
    }

    /** A further plaintext listener. Unlike the built-in one, it is subject to authorization. */
    public ClusterBuilder listener(String name) {
        if (!listeners.add(name)) {
            throw new IllegalArgumentException("There is already a listener " + name);
        }
        return this;
    }

    /** A further listener, which clients reach through one of {@link FlussCluster#proxies}. */
    public ClusterBuilder proxiedListener(String name) {
        proxiedListeners.add(name);
        return listener(name);
    }

    /** A further listener that admits these users by SASL PLAIN. */
    public ClusterBuilder saslListener(String name, Map<String, String> passwordsByUser) {
        StringBuilder jaas = new StringBuilder(PLAIN_LOGIN_MODULE + " required");
        passwordsByUser.forEach(
                (user, password) -> jaas.append(String.format(" user_%s=\"%s\"", user, password)));
        config.merge("security.protocol.map", name + ":sasl", (old, added) -> old + "," + added);
        return listener(name)
                .config("security.sasl.enabled.mechanisms", "plain")
                .config(
                        "security.sasl.listener.name."
                                + name.toLowerCase(Locale.ROOT)
                                + ".plain.jaas.config",
                        jaas + ";");
    }

    /** Adds jars to the servers' plugin folder of this name, which has its own class loader. */
    public ClusterBuilder plugin(String name, Path... jars) {
        for (Path jar : jars) {
            plugins.computeIfAbsent(name, unused -> new ArrayList<>())
                    .add(ServerJars.existing(jar, "it was given for the plugin " + name));
        }
        return this;
    }

    /**
     * Keeps remote log and snapshots in S3. The servers go to it directly. Their storage tokens
     * send readers through its proxy, so only readers are counted and meet faults.
     */
    public ClusterBuilder remoteDataOn(S3Server s3) {
        return plugin("s3", S3Server.flussPlugin())
                .config("remote.data.dir", "s3://" + S3Server.BUCKET + "/remote")
                .config("s3.endpoint", s3.proxyEndpoint())
                .config("s3.bucket." + S3Server.BUCKET + ".endpoint", s3.endpoint())
                // SeaweedFS makes two uploads into one new folder wait a second for each other.
                .config("server.io-pool.size", "1")
                .config("s3.region", S3Server.REGION)
                .config("s3.path.style.access", "true")
                .config("s3.access.key", S3Server.ACCESS_KEY)
                .config("s3.secret.key", S3Server.SECRET_KEY)
                .config(
                        "s3.aws.credentials.provider",
                        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider")
                .config("s3.assumed.role.arn", S3Server.ROLE_ARN)
                .config("s3.assumed.role.sts.endpoint", s3.tokenEndpoint());
    }

    /** Keeps remote log and snapshots in HDFS, in a folder of their own. */
    public ClusterBuilder remoteDataOn(HdfsServer hdfs) {
        environment.putAll(hdfs.environment());
        return plugin("hdfs", hdfs.clientJar())
                .config("remote.data.dir", hdfs.path("remote/" + UUID.randomUUID()));
    }

    /** Lets tables be tiered, by a {@link TieringService}. */
    public ClusterBuilder lake(Warehouse warehouse) {
        this.warehouse = warehouse;
        environment.putAll(warehouse.environment);
        return plugin(warehouse.format.toString(), warehouse.jars().toArray(Path[]::new));
    }

    /** A JVM option for coordinator and tablet servers. It overrides the light defaults. */
    public ClusterBuilder jvmOption(String option) {
        jvmOptions.add(option);
        return this;
    }

    /** Starts the cluster and returns once every server knows all the others. */
    public FlussCluster start() {
        return FlussCluster.start(this);
    }
}
