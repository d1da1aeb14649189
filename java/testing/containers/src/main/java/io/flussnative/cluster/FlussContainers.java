package io.flussnative.cluster;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.rnorth.ducttape.unreliables.Unreliables;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.utility.DockerImageName;

/** ZooKeeper, a coordinator and a tablet server, each in a container. */
final class FlussContainers implements FlussServers {
    private static final String FLUSS_IMAGE = "apache/fluss:0.9.1-incubating";
    private static final String ZOOKEEPER_IMAGE = "zookeeper:3.9.2";
    private static final int START_SECONDS = 180;

    private final Network network = Network.newNetwork();
    private final List<GenericContainer<?>> containers = new ArrayList<>();
    private final int coordinatorPort = Loopback.freePort();
    private final int tabletServerPort = Loopback.freePort();

    /** Readers open snapshots by the servers' paths, so it has one name inside and outside. */
    private final Path remote = Directories.createTemporary("fluss-remote-");

    void start(Map<String, String> settings) {
        // The image has a user of its own.
        Command.run(new ProcessBuilder("chmod", "a+rwx", remote.toString()));
        container(ZOOKEEPER_IMAGE, "zookeeper").start();
        startServer("coordinatorServer", coordinatorPort, settings);
        startServer("tabletServer", tabletServerPort, settings);
        Unreliables.retryUntilTrue(
                START_SECONDS, TimeUnit.SECONDS, () -> MetadataProbe.knows(tabletServerPort, 1));
    }

    @Override
    public String bootstrapServers() {
        return Loopback.address(coordinatorPort);
    }

    @Override
    public void close() {
        containers.forEach(GenericContainer::stop);
        network.close();
        Directories.delete(remote);
    }

    private void startServer(String role, int port, Map<String, String> settings) {
        String host = role.toLowerCase(Locale.ROOT);
        Map<String, String> all = new TreeMap<>(settings);
        all.put("zookeeper.address", "zookeeper:2181");
        all.put("bind.listeners", "INTERNAL://" + host + ":0,CLIENT://" + host + ":" + port);
        all.put("advertised.listeners", "CLIENT://" + Loopback.address(port));
        all.put("internal.listener.name", "INTERNAL");
        all.put("remote.data.dir", remote.toString());
        all.put("tablet-server.id", "0");
        StringJoiner properties = new StringJoiner("\n");
        all.forEach((key, value) -> properties.add(key + ": " + value));

        // A server names its address before it starts, so Docker cannot choose the port.
        ExposedPort exposed = ExposedPort.tcp(port);
        PortBinding binding =
                new PortBinding(Ports.Binding.bindIpAndPort(Loopback.HOST, port), exposed);
        container(FLUSS_IMAGE, host)
                .withCommand(role)
                .withEnv("FLUSS_PROPERTIES", properties.toString())
                .withFileSystemBind(remote.toString(), remote.toString(), BindMode.READ_WRITE)
                .withCreateContainerCmdModifier(
                        command ->
                                command.withExposedPorts(exposed)
                                        .getHostConfig()
                                        .withPortBindings(binding))
                .start();
    }

    private GenericContainer<?> container(String image, String host) {
        GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse(image));
        containers.add(container.withNetwork(network).withNetworkAliases(host));
        return container;
    }
}
