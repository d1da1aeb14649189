package io.flussnative.flink.pushdown;

import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Jars;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** What stock's table source would get wrong is left to Flink. */
@EveryJar
class StockPushDownIT extends IntegrationTest {
    @Test
    void partitionsAreNotOrderedByTheirNames() {
        TestTable table = table("id BIGINT, p INT").partitionedBy("p").create();
        List.of("2", "10", "95").forEach(table::createPartition);
        List<Row> rows = table.write(Row.of(0L, 2), Row.of(1L, 10), Row.of(2L, 95));

        selectAll(table + " WHERE p > 9").start(NATIVE).expect(rows.subList(1, 3)).assertNative();
        Job equal = selectAll(table + " WHERE p = 10").start(NATIVE).expect(rows.subList(1, 2));
        assertThat(equal.count("nativeSplits")).isEqualTo(1);
    }

    @Test
    void aCountOfAColumnIsNotTheCountOfRows() {
        TestTable table = table(ID_AND_VALUE).create();
        table.write(Row.of(1L, "a"), Row.of(2L, null));
        Query count = sql("SELECT COUNT(v) FROM %s", table).batch();

        // Connector 0.9.1 cannot scan a table without a lake in batch mode.
        if (Jars.hasConnector091()) {
            assertThatThrownBy(() -> count.start(NATIVE))
                    .hasStackTraceContaining("datalake enabled");
        } else {
            count.start(NATIVE).awaitEnd().expect(List.of(Row.of(1L)));
        }
    }

    @Test
    void aKeyOfAnyTypeIsStillLookedUp() {
        TestTable table = table("k DOUBLE, v STRING").primaryKey("k").create();
        table.write(Row.of(0.0, "zero"), Row.of(1.0, "one"));

        sql("SELECT v FROM %s WHERE k = 0E0", table)
                .batch()
                .start(NATIVE)
                .awaitEnd()
                .expect(List.of(Row.of("zero")));
    }
}
