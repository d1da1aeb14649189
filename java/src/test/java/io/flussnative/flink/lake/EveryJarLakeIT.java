package io.flussnative.flink.lake;

import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;

import io.flussnative.cluster.Warehouse;
import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.Savepoint;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** Each connector has its own lake splits, and its own version of Paimon. */
@EveryJar
class EveryJarLakeIT extends LakeTest {
    @Override
    Lake lake() {
        return Lake.onLocalFiles(Warehouse.Format.PAIMON);
    }

    @Test
    void logAndPrimaryKeyTablesWithAFilterAndASavepoint() {
        TestTable log = table(ID_AND_VALUE).buckets(2).create();
        TestTable keyed = table(ID_AND_VALUE).primaryKey("id").create();
        log.write(numbered(0, 3000));
        keyed.write(numbered(0, 3000));
        lake().tier(log, keyed);
        String filter = " WHERE id >= 10 AND id <= 3005 AND v LIKE 'v%'";
        List<Row> rows = numbered(10, 3006);
        for (TestTable table : List.of(log, keyed)) {
            table.write(numbered(3000, 3010));
            selectAll(table + filter).startBoth().expect(rows).end();
            selectAll(table + filter).batch().startBoth().awaitEnd().expect(rows);
        }
        Job first = selectAll(keyed + filter).throttled(true).start(NATIVE);
        first.awaitRows(10);
        Savepoint inTheLake = first.stopWithSavepoint();
        selectAll(keyed + filter)
                .from(inTheLake)
                .startBoth()
                .expectInOrder(Rows.minus(rows, first.rows()));
    }
}
