package io.flussnative.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.FlussConnection;
import org.apache.fluss.client.table.scanner.log.LogScanner;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.rpc.messages.GetFileSystemSecurityTokenRequest;
import org.apache.fluss.types.DataTypes;

/** Writes and reads a one-bucket log table of numbers with Fluss's own client. */
final class StockClient {
    private static final TablePath TABLE = TablePath.of("fluss", "numbers");

    private final Configuration config;

    StockClient(String bootstrapServers, Map<String, String> options) {
        config = Configuration.fromMap(options);
        config.setString("bootstrap.servers", bootstrapServers);
    }

    /** Creates the table if need be, and writes each number as a batch of its own. */
    void write(List<Long> numbers) throws Exception {
        Schema schema = Schema.newBuilder().column("n", DataTypes.BIGINT()).build();
        TableDescriptor table = TableDescriptor.builder().schema(schema).distributedBy(1).build();
        Connection connection = ConnectionFactory.createConnection(config);
        try {
            connection.getAdmin().createTable(TABLE, table, true).get();
            AppendWriter writer = connection.getTable(TABLE).newAppend().createWriter();
            for (long number : numbers) {
                writer.append(GenericRow.of(number));
                writer.flush();
            }
        } finally {
            connection.close();
        }
    }

    Instant storageTokenExpiry() throws Exception {
        FlussConnection connection = (FlussConnection) ConnectionFactory.createConnection(config);
        try {
            return Instant.ofEpochMilli(
                    connection
                            .getMetadataUpdater()
                            .newRandomTabletServerClient()
                            .getFileSystemSecurityToken(new GetFileSystemSecurityTokenRequest())
                            .get()
                            .getExpirationTime());
        } finally {
            connection.close();
        }
    }

    List<Long> read(int count) throws Exception {
        Connection connection = ConnectionFactory.createConnection(config);
        LogScanner scanner = connection.getTable(TABLE).newScan().createLogScanner();
        try {
            scanner.subscribeFromBeginning(0);
            List<Long> numbers = new ArrayList<>();
            Instant deadline = Instant.now().plusSeconds(60);
            while (numbers.size() < count) {
                assertThat(Instant.now()).as("time, having read %s", numbers).isBefore(deadline);
                scanner.poll(Duration.ofSeconds(1))
                        .forEach(record -> numbers.add(record.getRow().getLong(0)));
            }
            return numbers;
        } finally {
            scanner.close();
            connection.close();
        }
    }
}
