package io.flussnative.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 5, unit = TimeUnit.MINUTES)
class S3ServerIT {
    @Test
    void stockReadsTieredLogThroughTheProxyWithAStorageToken() throws Exception {
        List<Long> numbers = LongStream.range(0, 30).boxed().collect(Collectors.toList());
        try (S3Server s3 = S3Server.start(Duration.ofSeconds(70));
                FlussCluster cluster =
                        FlussCluster.builder()
                                .remoteDataOn(s3)
                                .config("log.segment.file-size", "1kb")
                                .config("remote.log.task-interval-duration", "200ms")
                                .start()) {
            StockClient client = new StockClient(cluster.bootstrapServers(), Map.of());
            client.write(numbers);
            while (cluster.firstLocalOffset("fluss", "numbers") == 0) {
                Thread.sleep(100);
            }
            assertThat(s3.proxy().bytesFromClients()).as("the servers' use of the proxy").isZero();

            assertThat(client.read(numbers.size())).isEqualTo(numbers);
            assertThat(s3.proxy().bytesToClients()).isGreaterThan(1024);
            assertThat(client.storageTokenExpiry()).isBefore(Instant.now().plusSeconds(71));
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
    }
}
