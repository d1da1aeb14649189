package io.flussnative.flink.parity;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static io.flussnative.flink.testing.Side.STOCK;
import static java.util.stream.Collectors.joining;

import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EveryConnector
class SchemaChangeIT extends IntegrationTest {
    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"ARROW", "INDEXED", "COMPACTED"})
    void aColumnAddedBeforeTheJobIsNullInOldRows(String format) {
        TestTable table = table(ID_AND_VALUE).option("table.log.format", format).create();
        table.write(numbered(0, 10));
        table.addColumn("n", "INT");
        table.write(numbered(10, 20, 1));
        table.addColumn("tags", "ARRAY<STRING>");
        String[] tags = {"a", null};
        table.write(numbered(20, 30, 2, tags));
        List<Row> rows =
                concat(
                        concat(numbered(0, 10, null, null), numbered(10, 20, 1, null)),
                        numbered(20, 30, 2, tags));

        selectAll(table).start(NATIVE).expectInOrder(rows).assertNative();
        // Stock 0.9.1 throws on a COMPACTED batch of an older schema.
        if (!format.equals("COMPACTED")) {
            selectAll(table).start(STOCK).expectInOrder(rows);
        }
        // A server refuses to project a column that a batch lacks, so stock is no referee here.
        for (int[] columns : new int[][] {{3}, {2, 0}}) {
            String names =
                    IntStream.of(columns)
                            .mapToObj(table.type().getFieldNames()::get)
                            .collect(joining(", "));
            sql("SELECT %s FROM %s", names, table)
                    .start(NATIVE)
                    .expectInOrder(Rows.project(rows, columns))
                    .assertNative();
        }
    }

    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"ARROW", "INDEXED"})
    void aColumnAddedDuringTheJobIsLeftOut(String format) {
        TestTable table = table(ID_AND_VALUE).option("table.log.format", format).create();
        table.write(numbered(0, 10));
        Parity whole = selectAll(table).restarting(1).startBoth().expect(numbered(0, 10));
        Parity projected = sql("SELECT v FROM %s", table).startBoth();
        projected.expect(Rows.project(numbered(0, 10), 1));

        table.addColumn("n", "INT");
        table.write(numbered(10, 20, 1));

        whole.expectInOrder(numbered(0, 20));
        projected.expectInOrder(Rows.project(numbered(0, 20), 1));
        // The new reader finds a table that is wider than its query.
        whole.ours.failAtNextRow(() -> table.write(numbered(20, 30, 2)));
        whole.expectInOrder(numbered(0, 30));
        projected.expectInOrder(Rows.project(numbered(0, 30), 1));
    }

    @Test
    void aChangelogAcrossAnAddedColumn() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        table.write(Row.of(1L, "old"));
        table.addColumn("n", "INT");
        table.write(Row.of(1L, "new", 5));

        selectAll(table.log())
                .startBoth()
                .expectInOrder(
                        List.of(
                                Row.of(1L, "old", null),
                                Row.ofKind(RowKind.UPDATE_BEFORE, 1L, "old", null),
                                Row.ofKind(RowKind.UPDATE_AFTER, 1L, "new", 5)));
    }
}
