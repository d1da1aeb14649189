package io.flussnative.flink.testing;

import static io.flussnative.flink.testing.Rows.assertSameOrder;
import static io.flussnative.flink.testing.Rows.assertSameRows;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;

/** Jobs that copy one table into another. */
public final class Copies {
    private Copies() {}

    /**
     * The job also captures the rows, whole: Flink drops the hints of scans that it shares between
     * different projections.
     */
    public static Query query(Fluss fluss, Object source, Object target) {
        return Query.sql(
                fluss,
                List.of(
                        "SELECT * FROM " + source,
                        "INSERT INTO " + target + " SELECT * FROM " + source));
    }

    /** Runs the copy until the table has so many rows. */
    public static Job run(Query copy, Side side, TestTable target, int rows) {
        Job job = copy.start(side);
        job.awaitRows(rows);
        job.await(rows + " stored rows", () -> StoredRows.count(target) >= rows);
        return job.end();
    }

    public static void assertWrittenNatively(Job job, int rows) {
        assertThat(job.count("nativeRowsWritten"))
                .as("%s", Logs.containing("on stock code"))
                .isEqualTo(rows);
        assertThat(job.count("fallbackRowsWritten")).isZero();
    }

    /** Both tables have the rows, in the same buckets and in the same order. */
    public static void assertStoredAlike(TestTable stocks, TestTable ours, List<Row> rows) {
        Map<String, List<Row>> expected = StoredRows.byBucket(stocks);
        Map<String, List<Row>> actual = StoredRows.byBucket(ours);
        assertSameRows(
                "stored rows",
                actual.values().stream().flatMap(List::stream).collect(toList()),
                rows);
        assertThat(actual.keySet()).isEqualTo(expected.keySet());
        expected.forEach((bucket, its) -> assertSameOrder(bucket, actual.get(bucket), its));
    }
}
