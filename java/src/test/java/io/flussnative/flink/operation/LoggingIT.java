package io.flussnative.flink.operation;

import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class LoggingIT extends IntegrationTest {
    @Test
    void aNewSplitIsLoggedByJavaAndByRust() {
        TestTable table = table(ID_AND_VALUE).create();
        List<Row> rows = table.write(numbered(0, 10));

        selectAll(table).start(NATIVE).expect(rows);

        assertThat(Logs.containing("INFO Added split"))
                .singleElement()
                .asString()
                .contains(" of " + table.path() + " in phase NATIVE_LOG");
        assertThat(Logs.containing("DEBUG Starting on table " + table.path() + ", bucket 0"))
                .hasSize(1);
        assertThat(Logs.containing("DEBUG Connected to server")).isNotEmpty();
    }
}
