package io.flussnative.flink.lake;

import static io.flussnative.flink.testing.Side.NATIVE;
import static java.util.stream.Collectors.toList;

import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** A test whose tables are tiered to one lake. */
abstract class LakeTest extends IntegrationTest {
    abstract Lake lake();

    @Override
    protected final Fluss fluss() {
        return lake().fluss;
    }

    @Override
    protected final TableSpec table(String columns) {
        return lake().table(columns);
    }

    /** Writes the rows, and returns them once they are in the lake. */
    final List<Row> tier(TestTable table, List<Row> rows) {
        table.write(rows);
        lake().tier(table);
        return rows;
    }

    final void assertNativeBatch(Object table, List<Row> rows) {
        selectAll(table).batch().start(NATIVE).awaitEnd().expect(rows).assertNative();
    }

    static List<Row> deletes(List<Row> rows) {
        return rows.stream().map(row -> Rows.withKind(RowKind.DELETE, row)).collect(toList());
    }
}
