package io.flussnative.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on the loopback interface. */
final class Loopback {
    static final String HOST = "127.0.0.1";

    // Below the ports that the system gives to outgoing connections, so that none of those takes
    // the port of a server that is down for a restart.
    private static final int FIRST_PORT = 12_000;
    private static final int LAST_PORT = 32_000;
    private static final int ATTEMPTS = 1000;
    private static final int TIMEOUT_MILLIS = 5000;
    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    static int freePort() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, LAST_PORT);
            if (HANDED_OUT.add(port) && isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("No free port from " + FIRST_PORT + " to " + LAST_PORT);
    }

    static String address(int port) {
        return HOST + ":" + port;
    }

    static Socket connect(int port) throws IOException {
        Socket socket = new Socket(HOST, port);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        return socket;
    }

    static boolean accepts(int port) throws IOException {
        try (Socket socket = connect(port)) {
            return socket.isConnected();
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(HOST, port));
            return true;
        } catch (IOException inUse) {
            return false;
        }
    }
}
