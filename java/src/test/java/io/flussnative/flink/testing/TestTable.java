package io.flussnative.flink.testing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.flussnative.cluster.Leaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.fluss.bucketing.FlussBucketingFunction;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.initializer.OffsetsInitializer;
import org.apache.fluss.client.metadata.KvSnapshots;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.flink.row.FlinkAsFlussRow;
import org.apache.fluss.flink.source.FlussSource;
import org.apache.fluss.flink.source.FlussSourceBuilder;
import org.apache.fluss.flink.source.deserializer.FlussDeserializationSchema;
import org.apache.fluss.flink.utils.FlinkConversions;
import org.apache.fluss.metadata.PartitionSpec;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TableChange;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.encode.CompactedKeyEncoder;

/** A table of one test, written through Fluss's Java client. Prints as its name in SQL. */
public final class TestTable {
    private static final Duration NOTICED_WITHIN = Duration.ofSeconds(10);

    /**
     * Fluss's client can leave a call about a new table unanswered for good, so it is made again.
     */
    private static final long ANSWER_SECONDS = 30;

    final Fluss fluss;
    private final TableDescriptor descriptor;
    private TablePath path;
    private Connection connection;
    private Table table;

    TestTable(Fluss fluss, Supplier<TablePath> unusedNames, TableDescriptor descriptor) {
        this.fluss = fluss;
        this.descriptor = descriptor;
        connection = fluss.connect();
        Cleanup.afterTest(
                () -> {
                    drop();
                    Cleanup.inBackground(connection);
                });
        create(unusedNames);
    }

    public TablePath path() {
        return path;
    }

    public long id() {
        return table.getTableInfo().getTableId();
    }

    public RowType type() {
        return FlinkConversions.toFlinkRowType(table.getTableInfo().getRowType());
    }

    public Admin admin() {
        return connection.getAdmin();
    }

    @Override
    public String toString() {
        return path.getTableName();
    }

    /** The name, with a hint of the given keys and values. */
    public String with(String... options) {
        return this + hint(options);
    }

    /** The name of a virtual table, such as "changelog", read from its start. */
    public String virtual(String kind) {
        return "`" + this + "$" + kind + "`" + hint("scan.startup.mode", "earliest");
    }

    /** The name, read from the start of the log and never from a snapshot. */
    public String log() {
        return with("scan.startup.mode", "earliest");
    }

    public <T> FlussSourceBuilder<T> source(FlussDeserializationSchema<T> deserializer) {
        return FlussSource.<T>builder()
                .setBootstrapServers(fluss.cluster().bootstrapServers())
                .setDatabase(path.getDatabaseName())
                .setTable(path.getTableName())
                .setScanPartitionDiscoveryIntervalMs(200)
                .setStartingOffsets(OffsetsInitializer.earliest())
                .setDeserializationSchema(deserializer);
    }

    public List<Row> write(Row... rows) {
        return write(List.of(rows));
    }

    /**
     * Appends or upserts the rows, or deletes those of that kind, and returns them once they are
     * committed. No batch spans two calls.
     */
    public List<Row> write(List<Row> rows) {
        return writeColumns(null, rows);
    }

    /** A partial update of the {@code columns}, which must include the key; null means all. */
    public List<Row> writeColumns(int[] columns, List<Row> rows) {
        writeInternal(columns, rows.stream().map(Rows.toInternal(type())).collect(toList()));
        return rows;
    }

    public void writeInternal(int[] columns, List<RowData> internal) {
        List<CompletableFuture<?>> results = new ArrayList<>();
        if (descriptor.hasPrimaryKey()) {
            UpsertWriter writer = table.newUpsert().partialUpdate(columns).createWriter();
            for (RowData row : internal) {
                InternalRow value = new FlinkAsFlussRow(row);
                boolean delete = row.getRowKind() == RowKind.DELETE;
                results.add(delete ? writer.delete(value) : writer.upsert(value));
            }
            writer.flush();
        } else {
            AppendWriter writer = table.newAppend().createWriter();
            for (RowData row : internal) {
                results.add(writer.append(new FlinkAsFlussRow(row)));
            }
            writer.flush();
        }
        results.forEach(Wait::get);
    }

    public List<Row> writeInBatches(int rowsPerBatch, List<Row> rows) {
        for (int from = 0; from < rows.size(); from += rowsPerBatch) {
            write(rows.subList(from, Math.min(rows.size(), from + rowsPerBatch)));
        }
        return rows;
    }

    /** The values of a BIGINT bucket key that go to the bucket, in ascending order. */
    public LongStream keysOf(int bucket) {
        CompactedKeyEncoder encoder =
                new CompactedKeyEncoder(FlinkConversions.toFlussRowType(Rows.type("k BIGINT")));
        FlussBucketingFunction function = new FlussBucketingFunction();
        int buckets = buckets().size();
        return LongStream.iterate(0, key -> key + 1)
                .filter(
                        key ->
                                function.bucketing(encoder.encodeKey(GenericRow.of(key)), buckets)
                                        == bucket);
    }

    public void addColumn(String name, String type) {
        TableChange change =
                TableChange.addColumn(
                        name,
                        Rows.flussType(Rows.type("c " + type).getTypeAt(0)),
                        null,
                        TableChange.ColumnPosition.last());
        int columns = type().getFieldCount();
        Wait.get(admin().alterTable(path, List.of(change), false));
        Wait.until(
                "the new column",
                () -> {
                    reconnect();
                    table = connection.getTable(path);
                    return type().getFieldCount() > columns;
                });
    }

    public void setOption(String key, String value) {
        Wait.get(admin().alterTable(path, List.of(TableChange.set(key, value)), false));
    }

    /** Changes the servers' JSON for this table behind their back. */
    public void editDescription(String oldText, String newText) {
        fluss.cluster().editTable(path.getDatabaseName(), path.getTableName(), oldText, newText);
        reconnect();
        table = connection.getTable(path);
    }

    public void createPartition(String... values) {
        Wait.get(admin().createPartition(path, partition(values), false));
        awaitPartition(String.join("$", values));
    }

    public void awaitPartition(String name) {
        awaitLeaders(name, () -> Leaders.areElected(admin(), path, name));
        Wait.forSuccess(
                () ->
                        admin().listOffsets(path, name, buckets(), new OffsetSpec.LatestSpec())
                                .all()
                                .get(ANSWER_SECONDS, TimeUnit.SECONDS));
    }

    public void dropPartition(String... values) {
        Wait.get(admin().dropPartition(path, partition(values), false));
        reconnect();
        table = connection.getTable(path);
    }

    /** Waits until KV snapshots hold all that has been written. */
    public void awaitSnapshot() {
        awaitSnapshot(
                offsets(new OffsetSpec.LatestSpec()), () -> admin().getLatestKvSnapshots(path));
    }

    public void awaitSnapshot(String partition) {
        awaitSnapshot(
                Wait.get(
                        admin().listOffsets(path, partition, buckets(), new OffsetSpec.LatestSpec())
                                .all()),
                () -> admin().getLatestKvSnapshots(path, partition));
    }

    /** The id of the latest snapshot of bucket 0. */
    public long snapshotId() {
        return Wait.get(admin().getLatestKvSnapshots(path)).getSnapshotId(0).orElseThrow();
    }

    private void awaitSnapshot(
            Map<Integer, Long> ends, Supplier<CompletableFuture<KvSnapshots>> latest) {
        Wait.until(
                "a snapshot of " + this,
                () -> {
                    KvSnapshots snapshots = latest.get().get(ANSWER_SECONDS, TimeUnit.SECONDS);
                    return buckets().stream()
                            .allMatch(b -> snapshots.getLogOffset(b).orElse(0) >= ends.get(b));
                });
    }

    /** By bucket. */
    public Map<Integer, Long> offsets(OffsetSpec which) {
        return Wait.forSuccess(
                () ->
                        admin().listOffsets(path, buckets(), which)
                                .all()
                                .get(ANSWER_SECONDS, TimeUnit.SECONDS));
    }

    /** Waits until the start of each of the partition's logs has expired. */
    public void awaitExpiry(String partition) {
        Wait.until(
                "the logs of " + partition + " to expire",
                () ->
                        !admin().listOffsets(
                                        path, partition, buckets(), new OffsetSpec.EarliestSpec())
                                .all()
                                .get(ANSWER_SECONDS, TimeUnit.SECONDS)
                                .containsValue(0L));
    }

    /** The end of each bucket's log, in every partition. */
    Map<TableBucket, Long> logEnds() {
        Map<TableBucket, Long> ends = new HashMap<>();
        OffsetSpec latest = new OffsetSpec.LatestSpec();
        if (!descriptor.isPartitioned()) {
            offsets(latest).forEach((bucket, end) -> ends.put(new TableBucket(id(), bucket), end));
            return ends;
        }
        for (var partition : Wait.get(admin().listPartitionInfos(path))) {
            Wait.get(
                            admin().listOffsets(
                                            path, partition.getPartitionName(), buckets(), latest)
                                    .all())
                    .forEach(
                            (bucket, end) ->
                                    ends.put(
                                            new TableBucket(
                                                    id(), partition.getPartitionId(), bucket),
                                            end));
        }
        return ends;
    }

    public void drop() {
        Wait.forSuccess(() -> admin().dropTable(path, true).get(ANSWER_SECONDS, TimeUnit.SECONDS));
    }

    /** Makes a new table of the same name and description. */
    public void recreate() {
        drop();
        reconnect();
        create(this::path);
    }

    /**
     * The coordinator learns of a new table by watching ZooKeeper. If that watch runs late, as on a
     * busy machine, it misses the table for good, and no bucket ever gets a leader. Each try takes
     * the next name, because a dropped table leaves its part in the lake, which keeps the name.
     */
    private void createUntilNoticed(Supplier<TablePath> names) {
        Wait.until(
                () -> "the coordinator to notice " + path,
                () -> {
                    path = names.get();
                    long before = fluss.cluster().timesNoticed(path.toString());
                    Wait.get(admin().createTable(path, descriptor, false));
                    if (Wait.within(
                            NOTICED_WITHIN,
                            () -> fluss.cluster().timesNoticed(path.toString()) > before)) {
                        return true;
                    }
                    System.err.println(
                            "Creating " + path + " again, as the coordinator has missed it");
                    drop();
                    return false;
                });
    }

    private void create(Supplier<TablePath> names) {
        createUntilNoticed(names);
        if (!descriptor.isPartitioned()) {
            awaitLeaders(path, () -> Leaders.areElected(admin(), path));
        }
        table = Wait.forSuccess(() -> connection.getTable(path));
        if (!descriptor.isPartitioned()) {
            // A leader answers only once the coordinator has told it of its bucket.
            offsets(new OffsetSpec.LatestSpec());
        }
    }

    private static void awaitLeaders(Object of, Callable<Boolean> areElected) {
        Wait.until("the leaders of " + of, () -> Wait.forSuccess(areElected));
    }

    /** The client caches schemas, table ids and partitions for as long as it lives. */
    private void reconnect() {
        Cleanup.inBackground(connection);
        connection = fluss.connect();
    }

    private List<Integer> buckets() {
        return IntStream.range(0, table.getTableInfo().getNumBuckets()).boxed().collect(toList());
    }

    private PartitionSpec partition(String... values) {
        Map<String, String> spec = new HashMap<>();
        for (int i = 0; i < values.length; i++) {
            spec.put(descriptor.getPartitionKeys().get(i), values[i]);
        }
        return new PartitionSpec(spec);
    }

    private static String hint(String... options) {
        return IntStream.range(0, options.length / 2)
                .mapToObj(i -> String.format("'%s'='%s'", options[2 * i], options[2 * i + 1]))
                .collect(joining(", ", " /*+ OPTIONS(", ") */"));
    }
}
