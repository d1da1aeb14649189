package io.flussnative.flink.testing;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** The one Flink cluster of this JVM. */
final class Flink {
    /** Room for the jobs of earlier tests, which may still be closing their connections. */
    private static final int SLOTS = 32;

    static final MiniCluster CLUSTER = Wait.call(Flink::start);

    private Flink() {}

    private static MiniCluster start() throws Exception {
        Configuration config =
                Configuration.fromMap(
                        Map.of(
                                "rest.bind-address", "127.0.0.1",
                                "rest.bind-port", "0",
                                "jobmanager.bind-host", "127.0.0.1",
                                "taskmanager.bind-host", "127.0.0.1",
                                "taskmanager.memory.managed.size", "1gb",
                                "taskmanager.memory.network.min", "128mb",
                                "taskmanager.memory.network.max", "128mb",
                                "classloader.check-leaked-classloader", "false",
                                "metrics.reporter.test.factory.class",
                                        MetricStore.class.getName()));
        MiniCluster cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(config)
                                .setNumSlotsPerTaskManager(SLOTS)
                                .build());
        cluster.start();
        return cluster;
    }
}
