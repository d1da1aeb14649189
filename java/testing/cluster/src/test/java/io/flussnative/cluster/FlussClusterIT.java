package io.flussnative.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 5, unit = TimeUnit.MINUTES)
class FlussClusterIT {
    @Test
    void keepsRowsAcrossRestartsAndServesEachListener() throws Exception {
        Path directory;
        try (FlussCluster cluster =
                FlussCluster.builder().saslListener("CLIENT", Map.of("ann", "se#cret")).start()) {
            directory = cluster.directory();
            StockClient client = new StockClient(cluster.bootstrapServers(), Map.of());
            client.write(List.of(1L));
            cluster.killTabletServer(0);
            cluster.startTabletServer(0);
            client.write(List.of(2L));
            cluster.killCoordinator();
            cluster.startCoordinator();
            cluster.stopTabletServer(0);
            cluster.startTabletServer(0);

            assertThat(saslClient(cluster, "se#cret").read(2)).containsExactly(1L, 2L);
            assertThatThrownBy(() -> saslClient(cluster, "wrong").read(2))
                    .hasStackTraceContaining("Authentication");
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
        assertThat(directory).doesNotExist();
    }

    @Test
    void quotesTheLogOfAServerThatCannotStart() {
        assertThatThrownBy(FlussCluster.builder().config("remote.data.dir", "nofs://x/y")::start)
                .hasMessageContainingAll("coordinator ended with code", "nofs");
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void endsWhenItsParentIsKilled() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        Process parent = new ProcessBuilder(java, "-cp", classPath, Parent.class.getName()).start();
        Path directory;
        List<ProcessHandle> servers;
        try (BufferedReader out =
                new BufferedReader(
                        new InputStreamReader(parent.getInputStream(), StandardCharsets.UTF_8))) {
            directory = Path.of(out.readLine());
            servers = parent.children().collect(Collectors.toList());
            assertThat(directory).isDirectory();
        } finally {
            parent.destroyForcibly();
        }

        assertThat(servers).hasSize(3);
        for (ProcessHandle server : servers) {
            // An orphan that has ended but was not reaped yet is "alive", but has no command.
            while (server.info().command().isPresent()) {
                Thread.sleep(100);
            }
        }
        assertThat(directory).doesNotExist();
    }

    private static StockClient saslClient(FlussCluster cluster, String password) {
        return new StockClient(
                cluster.bootstrapServers("CLIENT"),
                Map.of(
                        "client.security.protocol", "sasl",
                        "client.security.sasl.mechanism", "plain",
                        "client.security.sasl.username", "ann",
                        "client.security.sasl.password", password));
    }

    /** Starts a cluster and never closes it. */
    static final class Parent {
        public static void main(String[] args) throws IOException {
            System.out.println(FlussCluster.builder().start().directory());
            System.in.read();
        }
    }
}
