package io.flussnative.cluster.child;

import io.flussnative.cluster.Directories;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.server.ServerCnxn;
import org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServer;

/** The ZooKeeper server inside the Fluss server jar. Arguments: host, port, cluster directory. */
public final class ZooKeeperMain {
    private static final int TICK_MILLIS = 3000;
    private static final int SWEEP_MILLIS = 200;

    private ZooKeeperMain() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path clusterDir = Path.of(args[2]);
        ServerMain.haltWithParent(() -> cleanUpAfterParent(clusterDir));

        System.setProperty("zookeeper.forceSync", "no");
        System.setProperty("zookeeper.preAllocSize", "1024");
        File data = clusterDir.resolve("zookeeper/data").toFile();
        ZooKeeperServer server = new ZooKeeperServer(data, data, TICK_MILLIS);
        ServerCnxnFactory connections =
                ServerCnxnFactory.createFactory(
                        new InetSocketAddress(args[0], Integer.parseInt(args[1])), 0);
        connections.startup(server);
        expireAbandonedSessions(server, connections);
    }

    /**
     * Ends a session as soon as its connection is gone. A killed server is then replaced at once,
     * while the session timeout stays long enough for a live one on a busy machine.
     */
    private static void expireAbandonedSessions(
            ZooKeeperServer server, ServerCnxnFactory connections) throws InterruptedException {
        Set<Long> suspects = Set.of();
        while (server.isRunning()) {
            Thread.sleep(SWEEP_MILLIS);
            Set<Long> abandoned = new HashSet<>(server.getZKDatabase().getSessions());
            for (ServerCnxn connection : connections.getConnections()) {
                abandoned.remove(connection.getSessionId());
            }
            abandoned.stream().filter(suspects::contains).forEach(server::expire);
            suspects = abandoned;
        }
    }

    private static void cleanUpAfterParent(Path clusterDir) {
        // The other servers halt at the same moment; let them stop writing first.
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        Directories.delete(clusterDir);
    }
}
