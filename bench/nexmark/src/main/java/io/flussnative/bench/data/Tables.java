package io.flussnative.bench.data;

import io.flussnative.bench.Progress;
import io.flussnative.cluster.Leaders;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.FlussConnection;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.metadata.KvSnapshots;
import org.apache.fluss.client.metadata.MetadataUpdater;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.scanner.ScanRecord;
import org.apache.fluss.client.table.scanner.log.LogScanner;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.exception.FlussRuntimeException;
import org.apache.fluss.flink.utils.FlussRowToFlinkRowConverter;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.arrow.ArrowWriterPool;
import org.apache.fluss.rpc.gateway.TabletServerGateway;
import org.apache.fluss.rpc.messages.LookupRequest;
import org.apache.fluss.rpc.protocol.ApiError;
import org.apache.fluss.shaded.arrow.org.apache.arrow.memory.RootAllocator;

/** Creates and loads the benchmark's tables, all in one database. */
public final class Tables implements Closeable {
    private static final Duration LEADER_DEADLINE = Duration.ofMinutes(1);
    private static final Duration ELECTION_DEADLINE = Duration.ofSeconds(30);
    private static final int ATTEMPTS_TO_CREATE = 3;
    private static final Duration SNAPSHOT_DEADLINE = Duration.ofMinutes(10);
    private static final int RETRY_MILLIS = 100;

    public final String bootstrapServers;
    private final Map<String, String> lakeOptions;
    private final FlussConnection connection;
    private final Admin admin;
    private final ArrowWriterPool arrowWriters = new ArrowWriterPool(new RootAllocator());
    private TableEnvironment sql;

    /** Readers need the {@code lakeOptions} in their catalog. */
    public Tables(String bootstrapServers, Map<String, String> lakeOptions) {
        this.lakeOptions = lakeOptions;
        this.bootstrapServers = bootstrapServers;
        Configuration config = Configuration.fromMap(Map.of("bootstrap.servers", bootstrapServers));
        connection = (FlussConnection) ConnectionFactory.createConnection(config);
        admin = connection.getAdmin();
    }

    public String createCatalog() {
        Map<String, String> options = new TreeMap<>(lakeOptions);
        options.putAll(Map.of("type", "fluss", "bootstrap.servers", bootstrapServers));
        return "CREATE CATALOG fluss WITH " + Sql.options(options);
    }

    /** Loads a dataset, unless the cluster already has all of it. */
    public void load(Dataset dataset) throws Exception {
        if (loggedRows(dataset) != dataset.size()) {
            recreate(dataset);
            write(dataset, dataset.rows(), dataset.size());
        }
    }

    /** Writes so many rows to the dataset's table, and closes the stream. */
    public void write(Dataset dataset, Stream<RowData> rows, long count) throws Exception {
        RowWriter writer = writer(dataset);
        Progress progress = new Progress("Loading " + dataset.table(), count);
        try (rows) {
            for (Iterator<RowData> each = rows.iterator(); each.hasNext(); progress.advance()) {
                writer.write(each.next());
            }
        }
        writer.finish();
    }

    /** Gives the dataset an empty table. */
    public RowWriter recreate(Dataset dataset) throws Exception {
        if (sql == null) {
            // Through Flink, which stores computed columns and watermarks in its own way.
            sql = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
            sql.executeSql(createCatalog());
            sql.executeSql("CREATE DATABASE IF NOT EXISTS fluss." + Dataset.DATABASE);
        }
        if (tieredRows(dataset) > 0) {
            // Dropping a table leaves its part in the lake, which then refuses a new one.
            throw new IllegalStateException(
                    dataset.table()
                            + " has other rows in the lake from an earlier run; use a new cluster");
        }
        // The coordinator can miss a table that is made right after another of its name was
        // dropped.
        for (int attempt = 0; attempt < ATTEMPTS_TO_CREATE; attempt++) {
            admin.dropTable(path(dataset), true).get();
            sql.executeSql(
                    String.format(
                            "CREATE TABLE %s (%s) WITH %s",
                            dataset.identifier(),
                            dataset.schema(),
                            Sql.options(dataset.options())));
            if (getsLeaders(dataset)) {
                return writer(dataset);
            }
        }
        throw new IllegalStateException(dataset.table() + " has not got its leaders");
    }

    private boolean getsLeaders(Dataset dataset) throws InterruptedException {
        Instant deadline = Instant.now().plus(ELECTION_DEADLINE);
        while (!Leaders.areElected(admin, path(dataset))) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            Thread.sleep(RETRY_MILLIS);
        }
        return true;
    }

    private RowWriter writer(Dataset dataset) throws Exception {
        TableInfo table = info(dataset);
        Batches batches =
                table.hasPrimaryKey() ? new KvBatches(table) : new LogBatches(table, arrowWriters);
        return new RowWriter(table, batches, awaitLeaders(table), dataset.writesPerFlush());
    }

    /** Waits until KV snapshots hold all of a dataset that has been loaded. */
    public void awaitSnapshots(Dataset dataset) throws Exception {
        System.out.println("Waiting for KV snapshots");
        Instant deadline = Instant.now().plus(SNAPSHOT_DEADLINE);
        while (rowsInSnapshots(dataset) < dataset.size()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("No snapshot of " + dataset.table() + " was taken");
            }
            Thread.sleep(RETRY_MILLIS);
        }
    }

    /** The length of the table's log; zero if there is no such table. */
    public long loggedRows(Dataset dataset) throws Exception {
        if (!admin.tableExists(path(dataset)).get()) {
            return 0;
        }
        TableInfo table = info(dataset);
        awaitLeaders(table);
        return loggedRows(table);
    }

    /**
     * Reads the log of a table that has one bucket, with stock's client. Each row comes with its
     * commit time.
     */
    @SuppressWarnings("try") // The client may throw anything as it closes.
    public void readLog(Dataset dataset, ObjLongConsumer<RowData> rows) throws Exception {
        // A connection goes on using the table that it first knew by a name.
        try (Connection reading =
                        ConnectionFactory.createConnection(connection.getConfiguration());
                Table table = reading.getTable(path(dataset));
                LogScanner scanner = table.newScan().createLogScanner()) {
            var converter = new FlussRowToFlinkRowConverter(table.getTableInfo().getRowType());
            scanner.subscribeFromBeginning(0);
            Instant deadline = Instant.now().plus(SNAPSHOT_DEADLINE);
            for (long left = loggedRows(dataset); left > 0 && Instant.now().isBefore(deadline); ) {
                for (ScanRecord record : scanner.poll(Duration.ofSeconds(1))) {
                    rows.accept(converter.toFlinkRowData(record), record.timestamp());
                    left--;
                }
            }
        }
    }

    /** How much of that log is in the lake. */
    public long tieredRows(Dataset dataset) {
        return admin.getLatestLakeSnapshot(path(dataset))
                .thenApply(
                        snapshot ->
                                snapshot.getTableBucketsOffset().values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum())
                .exceptionally(noSnapshotYet -> 0L)
                .join();
    }

    public String paimonFolder(Dataset dataset) throws Exception {
        String warehouse =
                info(dataset).getProperties().toMap().get("table.datalake.paimon.warehouse");
        return warehouse + "/" + Dataset.DATABASE + ".db/" + dataset.table();
    }

    public StoredBatches sample(Dataset dataset) throws Exception {
        TableInfo table = info(dataset);
        return StoredBatches.fetch(
                awaitLeaders(table).get(0), table.getTableId(), dataset.rowType());
    }

    @Override
    public void close() throws IOException {
        arrowWriters.close();
        try {
            connection.close();
        } catch (Exception e) {
            throw new IOException("Cannot close the connection to Fluss", e);
        }
    }

    /** The leader of each bucket, once all of them answer for it. */
    private List<TabletServerGateway> awaitLeaders(TableInfo table) throws Exception {
        MetadataUpdater metadata = connection.getMetadataUpdater();
        Instant deadline = Instant.now().plus(LEADER_DEADLINE);
        while (true) {
            try {
                metadata.updateTableOrPartitionMetadata(table.getTablePath(), null);
                loggedRows(table);
                List<TabletServerGateway> leaders =
                        buckets(table).stream()
                                .map(bucket -> new TableBucket(table.getTableId(), bucket))
                                .map(bucket -> metadata.leaderFor(table.getTablePath(), bucket))
                                .map(metadata::newTabletServerClientForNode)
                                .collect(Collectors.toList());
                for (int bucket = 0; table.hasPrimaryKey() && bucket < leaders.size(); bucket++) {
                    lookUpAnyKey(table, bucket, leaders.get(bucket));
                }
                return leaders;
            } catch (ExecutionException | FlussRuntimeException notYet) {
                if (Instant.now().isAfter(deadline)) {
                    throw notYet;
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    /** A leader answers for its log before it has opened its KV store. */
    private static void lookUpAnyKey(TableInfo table, int bucket, TabletServerGateway leader)
            throws Exception {
        LookupRequest request = new LookupRequest().setTableId(table.getTableId());
        request.addBucketsReq().setBucketId(bucket).addKey(new byte[1]);
        ApiError error =
                ApiError.fromErrorMessage(leader.lookup(request).get().getBucketsRespAt(0));
        if (error.isFailure()) {
            throw error.exception();
        }
    }

    private long rowsInSnapshots(Dataset dataset) throws Exception {
        KvSnapshots snapshots = admin.getLatestKvSnapshots(path(dataset)).get();
        return snapshots.getBucketIds().stream()
                .mapToLong(bucket -> snapshots.getLogOffset(bucket).orElse(0))
                .sum();
    }

    private long loggedRows(TableInfo table) throws Exception {
        OffsetSpec latest = new OffsetSpec.LatestSpec();
        return admin
                .listOffsets(table.getTablePath(), buckets(table), latest)
                .all()
                .get()
                .values()
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private TableInfo info(Dataset dataset) throws Exception {
        return admin.getTableInfo(path(dataset)).get();
    }

    private static List<Integer> buckets(TableInfo table) {
        return IntStream.range(0, table.getNumBuckets()).boxed().collect(Collectors.toList());
    }

    private static TablePath path(Dataset dataset) {
        return TablePath.of(Dataset.DATABASE, dataset.table());
    }
}
