package io.flussnative.flink.lookup;

import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.Cleanup;
import io.flussnative.flink.testing.EveryFlink;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import org.apache.flink.table.api.TableResult;
import org.junit.jupiter.api.Test;

/** Flink 2 joins two streams by looking each row up in the other table. */
@EveryFlink
class DeltaJoinIT extends LookupTest {
    /**
     * A cache could lack a row that has just been written, and the pair would then never be found.
     */
    @Test
    void aDeltaJoinIsPromptAndLeavesAFullCacheOut() {
        TestTable left = side();
        TestTable right = side();
        TestTable joined =
                table("id BIGINT, l STRING, r STRING")
                        .primaryKey("id", "l", "r")
                        .option("table.merge-engine", "first_row")
                        .create();
        left.write(numbered(0, 3000));
        right.write(numbered(0, 3000));
        Query query =
                sql(
                                "INSERT INTO %s SELECT l.id, l.v, r.v FROM %s l JOIN %s r ON l.id = r.id",
                                joined, left, right)
                        .set("table.optimizer.delta-join.strategy", "FORCE")
                        .set("table.exec.sink.require-on-conflict", "false")
                        // With stock's wait for every two rows, the job would outlast the test.
                        .set("table.exec.async-lookup.buffer-capacity", "2");

        TableResult insert = query.execute(NATIVE);
        Cleanup.afterTest(() -> Wait.get(insert.getJobClient().orElseThrow().cancel()));

        selectAll(joined.log()).start(NATIVE).expect(Rows.project(numbered(0, 3000), 0, 1, 1));
        assertThat(Logs.containing("Cached ")).isEmpty();
    }

    private TestTable side() {
        return table(ID_AND_VALUE)
                .primaryKey("id", "v")
                .buckets(2, "id")
                .option("table.merge-engine", "first_row")
                .option("lookup.cache", "FULL")
                .create();
    }
}
