package io.flussnative.flink.lake;

import static io.flussnative.flink.testing.Copies.assertStoredAlike;
import static io.flussnative.flink.testing.Copies.assertWrittenNatively;
import static io.flussnative.flink.testing.Side.NATIVE;
import static io.flussnative.flink.testing.Side.STOCK;

import io.flussnative.cluster.Warehouse;
import io.flussnative.flink.testing.Copies;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each lake has its own hash for buckets, and the tiering job must read what our sink has written.
 */
class TieredSinkIT extends LakeTest {
    private Lake lake;

    @Override
    Lake lake() {
        return lake;
    }

    @ParameterizedTest
    @EnumSource(Warehouse.Format.class)
    void theLakeGetsTheSameRowsFromTheSameBuckets(Warehouse.Format format) {
        lake = Lake.onLocalFiles(format);
        String columns = "k STRING NOT NULL, id BIGINT, d DECIMAL(20, 2), a ARRAY<INT>, v STRING";
        TestTable source = new TableSpec(lake.fluss, columns).create();
        List<Row> rows = new RandomData(30).rows(source.type(), 300);
        // Fluss refuses an empty bucket key in a table with Iceberg.
        rows.forEach(row -> row.setField(0, "k" + row.getField(0)));
        source.write(rows);
        TestTable stocks = lake.table(columns).buckets(3, "k").create();
        TestTable ours = lake.table(columns).buckets(3, "k").create();

        Copies.run(Copies.query(lake.fluss, source, stocks), STOCK, stocks, 300);
        assertWrittenNatively(
                Copies.run(Copies.query(lake.fluss, source, ours), NATIVE, ours, 300), 300);

        assertStoredAlike(stocks, ours, rows);
        lake.tier(ours);
        selectAll(ours).batch().startBoth().awaitEnd().expect(rows);
    }
}
