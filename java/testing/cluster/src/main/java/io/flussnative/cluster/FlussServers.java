package io.flussnative.cluster;

import java.util.Map;
import java.util.ServiceLoader;

/** A running Fluss cluster, whether of child processes or of containers. */
public interface FlussServers extends AutoCloseable {
    String bootstrapServers();

    @Override
    void close();

    /** Starts one with these settings: in containers, if that launcher is on the class path. */
    static FlussServers launch(Map<String, String> settings) {
        return ServiceLoader.load(Launcher.class)
                .findFirst()
                .orElse(FlussServers::launchProcesses)
                .launch(settings);
    }

    private static FlussServers launchProcesses(Map<String, String> settings) {
        ClusterBuilder builder = FlussCluster.builder();
        settings.forEach(builder::config);
        return builder.start();
    }

    /** One way to start a cluster. */
    interface Launcher {
        FlussServers launch(Map<String, String> settings);
    }
}
