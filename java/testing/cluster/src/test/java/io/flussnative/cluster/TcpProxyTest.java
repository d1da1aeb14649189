package io.flussnative.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TcpProxyTest {
    private TcpProxy proxy;
    private Socket client;
    private Socket server;

    @BeforeEach
    void connect() throws IOException {
        try (ServerSocket target = new ServerSocket(0, 1, InetAddress.getByName(Loopback.HOST))) {
            proxy = new TcpProxy(target.getLocalPort());
            client = Loopback.connect(proxy.port());
            server = target.accept();
        }
    }

    @AfterEach
    void close() throws IOException {
        proxy.close();
        client.close();
        server.close();
    }

    @Test
    void passesAndCountsBothWays() throws IOException {
        client.getOutputStream().write(new byte[] {1, 2});
        client.shutdownOutput();
        assertThat(server.getInputStream().readAllBytes()).containsExactly(1, 2);
        server.getOutputStream().write(new byte[] {3, 4, 5});
        server.close();
        assertThat(client.getInputStream().readAllBytes()).containsExactly(3, 4, 5);
        assertThat(proxy.bytesFromClients()).isEqualTo(2);
        assertThat(proxy.bytesToClients()).isEqualTo(3);
    }

    @Test
    void holdsBytesWhileFrozen() throws IOException {
        proxy.freeze();
        server.getOutputStream().write(7);
        client.setSoTimeout(200);
        assertThatThrownBy(client.getInputStream()::read)
                .isInstanceOf(SocketTimeoutException.class);
        proxy.heal();
        client.setSoTimeout(30_000);
        assertThat(client.getInputStream().read()).isEqualTo(7);
    }

    @Test
    void slowsReplies() throws IOException {
        proxy.slow(1000);
        long start = System.nanoTime();
        server.getOutputStream().write(new byte[300]);
        assertThat(client.getInputStream().readNBytes(300)).hasSize(300);
        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .isGreaterThan(Duration.ofMillis(250));
    }

    @Test
    void delaysRequests() throws IOException {
        proxy.delayRequests(Duration.ofMillis(100));
        long start = System.nanoTime();
        client.getOutputStream().write(7);
        assertThat(server.getInputStream().read()).isEqualTo(7);
        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .isGreaterThan(Duration.ofMillis(90));
    }

    @Test
    void resetsInMidReply() throws IOException {
        proxy.resetAfter(10);
        server.getOutputStream().write(new byte[100]);
        assertThatThrownBy(client.getInputStream()::readAllBytes)
                .isInstanceOf(SocketException.class);
        assertThat(proxy.bytesToClients()).isEqualTo(10);
        assertThat(proxy.resets()).isEqualTo(1);
    }

    @Test
    void resetsOpenConnections() {
        proxy.resetConnections();
        assertThatThrownBy(() -> client.getInputStream().read())
                .isInstanceOf(SocketException.class);
    }
}
