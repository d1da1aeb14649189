package io.flussnative.cluster;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/** Stands in front of a loopback port, counts bytes, and slows, resets or freezes connections. */
public final class TcpProxy implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int BACKLOG = 128;
    private static final int FROZEN_POLL_MILLIS = 10;
    private static final int SLICES_PER_SECOND = 20;

    private final int targetPort;
    private final ServerSocket listener;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final AtomicLong bytesToClients = new AtomicLong();
    private final AtomicLong bytesFromClients = new AtomicLong();
    private final AtomicLong resets = new AtomicLong();
    private volatile long bytesPerSecond = Long.MAX_VALUE;
    private volatile long bytesBeforeReset = Long.MAX_VALUE;
    private volatile Duration requestDelay = Duration.ZERO;
    private volatile boolean frozen;
    private volatile UnaryOperator<String> edit;

    public TcpProxy(int targetPort) {
        this.targetPort = targetPort;
        try {
            listener = new ServerSocket(0, BACKLOG, InetAddress.getByName(Loopback.HOST));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot open the proxy's port", e);
        }
        startThread(this::acceptAll);
    }

    public int port() {
        return listener.getLocalPort();
    }

    public String address() {
        return Loopback.address(port());
    }

    public long bytesToClients() {
        return bytesToClients.get();
    }

    public long bytesFromClients() {
        return bytesFromClients.get();
    }

    /** How many connections were reset on purpose. */
    public long resets() {
        return resets.get();
    }

    /** Limits each connection's replies to this rate. */
    public void slow(long limitBytesPerSecond) {
        if (limitBytesPerSecond <= 0) {
            throw new IllegalArgumentException("The rate must be positive; freeze() stops all");
        }
        bytesPerSecond = limitBytesPerSecond;
    }

    /** Holds back each piece that a client sends, which for a short request is all of it. */
    public void delayRequests(Duration delay) {
        requestDelay = delay;
    }

    /** Accepts connections and keeps them open, but passes nothing on. */
    public void freeze() {
        frozen = true;
    }

    /** Resets the connections that are open now. */
    public void resetConnections() {
        links.forEach(Link::reset);
    }

    /** From now on, resets each connection once it has carried so many bytes of replies. */
    public void resetAfter(long replyBytes) {
        bytesBeforeReset = replyBytes;
    }

    /** Changes short replies, but not their length. */
    void editReplies(UnaryOperator<String> change) {
        edit = change;
    }

    /** Ends every fault. Frozen connections go on where they stopped. */
    public void heal() {
        bytesPerSecond = Long.MAX_VALUE;
        bytesBeforeReset = Long.MAX_VALUE;
        requestDelay = Duration.ZERO;
        frozen = false;
    }

    @Override
    public void close() {
        closeQuietly(listener);
        links.forEach(Link::close);
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                startThread(new Link(listener.accept())::serve);
            } catch (IOException closed) {
                // The loop's condition tells a closed proxy from one failed connection.
            }
        }
    }

    private static Thread startThread(Runnable work) {
        Thread thread = new Thread(work, "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // Nothing is left to release.
        }
    }

    /** A client's connection and its twin to the target. */
    private final class Link {
        private final Socket client;
        private final Socket target = new Socket();

        Link(Socket client) {
            this.client = client;
            links.add(this);
        }

        void serve() {
            try {
                target.connect(new InetSocketAddress(Loopback.HOST, targetPort));
                client.setTcpNoDelay(true);
                target.setTcpNoDelay(true);
                Thread requests = startThread(this::passRequests);
                passReplies();
                requests.join();
            } catch (IOException | InterruptedException ended) {
                // One end has gone; closing tells the other.
            } finally {
                close();
            }
        }

        void reset() {
            try {
                // With no linger, closing sends RST instead of FIN.
                client.setSoLinger(true, 0);
                resets.incrementAndGet();
            } catch (IOException alreadyClosed) {
                // Then there is nothing to reset.
            }
            close();
        }

        void close() {
            links.remove(this);
            closeQuietly(client);
            closeQuietly(target);
        }

        private void passRequests() {
            byte[] buffer = new byte[BUFFER_BYTES];
            try {
                InputStream in = client.getInputStream();
                for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                    awaitThaw();
                    TimeUnit.NANOSECONDS.sleep(requestDelay.toNanos());
                    bytesFromClients.addAndGet(read);
                    target.getOutputStream().write(buffer, 0, read);
                }
                target.shutdownOutput();
            } catch (IOException | InterruptedException ended) {
                close();
            }
        }

        private void passReplies() throws IOException, InterruptedException {
            byte[] buffer = new byte[BUFFER_BYTES];
            InputStream in = target.getInputStream();
            long sent = 0;
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
                if (edit != null) {
                    String reply = new String(buffer, 0, read, StandardCharsets.ISO_8859_1);
                    byte[] edited = edit.apply(reply).getBytes(StandardCharsets.ISO_8859_1);
                    System.arraycopy(edited, 0, buffer, 0, read);
                }
                for (int at = 0; at < read; ) {
                    awaitThaw();
                    long rate = bytesPerSecond;
                    long slice = Math.min(Math.max(1, rate / SLICES_PER_SECOND), read - at);
                    int length = (int) Math.min(slice, bytesBeforeReset - sent);
                    if (length <= 0) {
                        reset();
                        return;
                    }
                    TimeUnit.NANOSECONDS.sleep(TimeUnit.SECONDS.toNanos(length) / rate);
                    bytesToClients.addAndGet(length);
                    client.getOutputStream().write(buffer, at, length);
                    at += length;
                    sent += length;
                }
            }
            client.shutdownOutput();
        }

        private void awaitThaw() throws InterruptedException {
            while (frozen && !client.isClosed()) {
                Thread.sleep(FROZEN_POLL_MILLIS);
            }
        }
    }
}
