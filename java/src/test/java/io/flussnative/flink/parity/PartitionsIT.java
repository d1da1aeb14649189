package io.flussnative.flink.parity;

import static io.flussnative.flink.testing.Rows.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import java.time.Year;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

@EveryConnector
class PartitionsIT extends IntegrationTest {
    @Test
    void newPartitionsAreDiscovered() {
        TestTable table = table(ID_AND_VALUE + ", p STRING").partitionedBy("p").buckets(2).create();
        Parity parity = selectAll(table).parallelism(3).startBoth();

        List<Row> rows = new ArrayList<>();
        for (String partition : List.of("a", "b", "c")) {
            table.createPartition(partition);
            rows.addAll(table.write(numbered(0, 20, partition)));
            parity.expect(rows);
        }
    }

    @Test
    void keysOfSeveralColumnsArePruned() {
        TestTable table =
                table(ID_AND_VALUE + ", region STRING, d STRING")
                        .partitionedBy("region", "d")
                        .buckets(2)
                        .create();
        List<Row> rows = new ArrayList<>();
        for (String region : List.of("east", "west")) {
            for (String day : List.of("mon", "tue")) {
                table.createPartition(region, day);
                rows.addAll(table.write(numbered(rows.size(), rows.size() + 10, region, day)));
            }
        }

        selectAll(table).startBoth().expect(rows);
        Job pruned =
                sql("SELECT id, d FROM %s WHERE region = 'west'", table)
                        .startBoth()
                        .expect(Rows.project(rows.subList(20, 40), 0, 3))
                        .ours;
        assertThat(pruned.count("nativeSplits")).isEqualTo(4);
    }

    @Test
    void aPartitionedChangelogWithATypedKey() {
        TestTable table =
                table(ID_AND_VALUE + ", p INT").primaryKey("id", "p").partitionedBy("p").create();
        table.createPartition("1");
        table.createPartition("2");
        table.write(Row.of(1L, "a", 1), Row.of(1L, "b", 2), Row.of(1L, "c", 2));

        selectAll(table.log())
                .startBoth()
                .expect(
                        List.of(
                                Row.of(1L, "a", 1),
                                Row.of(1L, "b", 2),
                                Row.ofKind(RowKind.UPDATE_BEFORE, 1L, "b", 2),
                                Row.ofKind(RowKind.UPDATE_AFTER, 1L, "c", 2)));
    }

    @Test
    void automaticPartitions() {
        TestTable table =
                table(ID_AND_VALUE + ", y STRING")
                        .partitionedBy("y")
                        .option("table.auto-partition.enabled", "true")
                        .option("table.auto-partition.time-unit", "YEAR")
                        .create();
        Parity parity = selectAll(table).startBoth();

        List<Row> rows = new ArrayList<>();
        for (Year year : List.of(Year.now(), Year.now().plusYears(1))) {
            table.awaitPartition(year.toString());
            rows.addAll(table.write(numbered(0, 10, year.toString())));
        }
        parity.expect(rows);
    }
}
