package io.flussnative.flink.testing;

import static java.util.stream.Collectors.toList;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.types.Row;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.table.scanner.ScanRecord;
import org.apache.fluss.client.table.scanner.log.LogScanner;
import org.apache.fluss.flink.utils.FlussRowToFlinkRowConverter;
import org.apache.fluss.metadata.PartitionInfo;
import org.apache.fluss.metadata.TableBucket;

/** Reads a log table with Fluss's own client, which checks each batch's CRC. */
public final class StoredRows {
    private StoredRows() {}

    public static long count(TestTable table) {
        return Wait.forSuccess(table::logEnds).values().stream().mapToLong(it -> it).sum();
    }

    public static List<Row> all(TestTable table) {
        return byBucket(table).values().stream().flatMap(List::stream).collect(toList());
    }

    /** The rows in their order, by the partition's name and the bucket, as in "north/2". */
    public static Map<String, List<Row>> byBucket(TestTable table) {
        Map<Long, String> partitions = new HashMap<>();
        Map<TableBucket, Long> ends = Wait.forSuccess(table::logEnds);
        if (ends.keySet().stream().anyMatch(it -> it.getPartitionId() != null)) {
            for (PartitionInfo each : Wait.get(table.admin().listPartitionInfos(table.path()))) {
                partitions.put(each.getPartitionId(), each.getPartitionName());
            }
        }
        ends.values().removeIf(it -> it == 0);
        Map<String, List<Row>> rows = new TreeMap<>();
        read(table, ends)
                .forEach(
                        (bucket, its) ->
                                rows.put(
                                        partitions.getOrDefault(bucket.getPartitionId(), "")
                                                + "/"
                                                + bucket.getBucket(),
                                        its));
        return rows;
    }

    private static Map<TableBucket, List<Row>> read(TestTable table, Map<TableBucket, Long> ends) {
        Connection connection = table.fluss.connect();
        var flussTable = connection.getTable(table.path());
        var internal = new FlussRowToFlinkRowConverter(flussTable.getTableInfo().getRowType());
        DataStructureConverter<Object, Object> external =
                DataStructureConverters.getConverter(DataTypes.of(table.type()));
        external.open(StoredRows.class.getClassLoader());
        LogScanner scanner = flussTable.newScan().createLogScanner();
        Cleanup.afterTest(() -> List.of(scanner, connection).forEach(Cleanup::inBackground));
        Map<TableBucket, List<Row>> rows = new HashMap<>();
        for (TableBucket bucket : ends.keySet()) {
            rows.put(bucket, new ArrayList<>());
            if (bucket.getPartitionId() == null) {
                scanner.subscribeFromBeginning(bucket.getBucket());
            } else {
                scanner.subscribeFromBeginning(bucket.getPartitionId(), bucket.getBucket());
            }
        }
        Wait.until(
                "the logs of " + table,
                () -> {
                    var records = scanner.poll(Duration.ZERO);
                    for (; !records.isEmpty(); records = scanner.poll(Duration.ZERO)) {
                        for (TableBucket bucket : records.buckets()) {
                            for (ScanRecord record : records.records(bucket)) {
                                rows.get(bucket)
                                        .add(
                                                (Row)
                                                        external.toExternal(
                                                                internal.toFlinkRowData(record)));
                            }
                        }
                    }
                    return ends.entrySet().stream()
                            .allMatch(it -> rows.get(it.getKey()).size() >= it.getValue());
                });
        return rows;
    }
}
