package io.flussnative.flink.parity;

import static io.flussnative.flink.testing.Rows.numbered;
import static java.util.stream.Collectors.joining;

import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.OwnAdapters;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which columns a scan gives, and where in the log it starts. */
@EveryJar
@OwnAdapters
class ScanIT extends IntegrationTest {
    private static final String COLUMNS =
            "a INT, b STRING, c ROW<x BOOLEAN, y ARRAY<STRING>>, d DECIMAL(20,2), e BIGINT";

    @ParameterizedTest(name = "columns {0}")
    @ValueSource(strings = {"b", "ace", "eca", "edcba", "dbd"})
    void projections(String names) {
        TestTable table = table(COLUMNS).buckets(3).create();
        List<Row> rows = table.write(new RandomData(1).rows(table.type(), 100));
        String list =
                IntStream.range(0, names.length())
                        .mapToObj(i -> names.charAt(i) + " AS f" + i)
                        .collect(joining(", "));

        sql("SELECT %s FROM %s", list, table)
                .startBoth()
                .expect(Rows.project(rows, names.chars().map(name -> name - 'a').toArray()));
    }

    @Test
    void aNestedField() {
        TestTable table = table(COLUMNS).create();
        List<Row> expected = new ArrayList<>();
        for (Row row : table.write(new RandomData(2).rows(table.type(), 100))) {
            Row c = row.getFieldAs(2);
            expected.add(Row.of(c == null ? null : c.getField(1), row.getField(0)));
        }

        sql("SELECT t.c.y, a FROM %s t", table).startBoth().expectInOrder(expected);
    }

    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"ARROW", "INDEXED"})
    void aQueryThatNeedsNoColumn(String format) {
        TestTable table =
                table(ID_AND_VALUE).buckets(2).option("table.log.format", format).create();
        table.writeInBatches(40, numbered(0, 100));

        sql("SELECT 7 FROM %s", table).startBoth().expect(Collections.nCopies(100, Row.of(7)));
    }

    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"full", "earliest"})
    void fromTheStartAndOn(String mode) {
        TestTable table = table(ID_AND_VALUE).buckets(5).create();
        table.writeInBatches(100, numbered(0, 1000));

        Parity parity = selectAll(table.with("scan.startup.mode", mode)).parallelism(3).startBoth();

        parity.expect(numbered(0, 1000));
        table.write(numbered(1000, 1100));
        parity.expect(numbered(0, 1100));
    }

    @Test
    void fromTheLatestOffset() {
        TestTable table = table(ID_AND_VALUE).buckets(3).create();
        table.write(numbered(0, 50));

        Parity parity = selectAll(table.with("scan.startup.mode", "latest")).startBoth();

        parity.ours.await("its splits", () -> parity.ours.count("nativeSplits") == 3);
        parity.stock.await(
                "its first fetch",
                () ->
                        parity.stock.metrics(Job.BYTES_PER_REQUEST, Histogram.class).stream()
                                .anyMatch(sizes -> sizes.getCount() > 0));
        parity.expect(table.write(numbered(50, 100)));
    }

    @Test
    void fromATimestamp() {
        TestTable table = table(ID_AND_VALUE).buckets(3).create();
        table.write(numbered(0, 50));
        String start = String.valueOf(Wait.forNextMillisecond());
        List<Row> later = table.write(numbered(50, 100));

        selectAll(table.with("scan.startup.mode", "timestamp", "scan.startup.timestamp", start))
                .startBoth()
                .expect(later);
    }

    @Test
    void moreReadersThanBuckets() {
        TestTable table = table(ID_AND_VALUE).create();

        selectAll(table).parallelism(3).startBoth().expectInOrder(table.write(numbered(0, 100)));
    }
}
