package io.flussnative.cluster;

import java.util.Map;

/** Starts Fluss's official images. It needs a Docker engine on this machine. */
public final class ContainerLauncher implements FlussServers.Launcher {
    @Override
    public FlussServers launch(Map<String, String> settings) {
        FlussContainers containers = new FlussContainers();
        try {
            containers.start(settings);
            return containers;
        } catch (RuntimeException e) {
            containers.close();
            throw e;
        }
    }
}
