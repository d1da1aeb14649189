package io.flussnative.flink.operation;

import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.OwnAdapters;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import java.util.Map;
import org.apache.fluss.flink.adapter.MultipleParameterToolAdapter;
import org.junit.jupiter.api.Test;

/** The adapters that no read and no write goes through. */
@OwnAdapters
class AdaptersIT extends IntegrationTest {
    @Test
    void aJoinOnIndexesBecomesADeltaJoin() {
        List<TestTable> tables =
                List.of(
                        keyed("id BIGINT, a BIGINT", "id", "a"),
                        keyed("id BIGINT, b BIGINT", "id", "b"),
                        keyed("id BIGINT, a BIGINT, b BIGINT", "id", "a", "b"));
        String plan =
                selectAll(tables.get(0))
                        .tables(NATIVE)
                        .explainSql(
                                String.format(
                                        "INSERT INTO %3$s SELECT l.id, a, b FROM %1$s l JOIN %2$s r ON l.id = r.id",
                                        tables.toArray()));

        assertThat(plan).contains("DeltaJoin");
    }

    private TestTable keyed(String columns, String... key) {
        return table(columns)
                .primaryKey(key)
                .buckets(1, "id")
                .option("table.merge-engine", "first_row")
                .create();
    }

    @Test
    void theArgumentsOfACommandAreParsed() {
        assertThat(MultipleParameterToolAdapter.fromArgs(new String[] {"--table", "a"}).toMap())
                .isEqualTo(Map.of("table", "a"));
    }
}
