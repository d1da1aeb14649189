package io.flussnative.flink.lookup;

import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** What the tests of look-up joins share. */
abstract class LookupTest extends IntegrationTest {
    private long lastRound;

    /** Joins the probes, p, with the table, d. A probe that finds nothing gets nulls. */
    Query join(String columns, TestTable probes, String table, String condition) {
        return sql(
                "SELECT %s FROM (SELECT *, PROCTIME() AS now FROM %s) p LEFT JOIN %s FOR SYSTEM_TIME AS OF p.now AS d ON %s",
                columns, probes.log(), table, condition);
    }

    Query joinById(TestTable probes, String table) {
        return join("p.id, d.v", probes, table, "p.id = d.id");
    }

    static List<Row> ids(long from, long to) {
        return Rows.project(numbered(from, to), 0);
    }

    static List<Row> deleted(List<Row> rows) {
        return rows.stream().map(it -> Rows.withKind(RowKind.DELETE, it)).collect(toList());
    }

    /**
     * Sends the keys in rounds until the job answers one with {@code expected}. Probes and results
     * have the round's number in front, and the job must keep their order.
     */
    void awaitAnswer(Job job, TestTable probes, List<Row> keys, List<Row> expected) {
        job.await(
                "the answer " + expected,
                () -> {
                    Row round = Row.of(++lastRound);
                    Row end = Row.of(++lastRound);
                    probes.write(concat(after(round, keys), after(end, keys.subList(0, 1))));
                    job.await("a round", () -> !inRound(job, end).isEmpty());
                    List<Row> answer = inRound(job, round);
                    return answer.size() == expected.size()
                            && answer.containsAll(after(round, expected));
                });
    }

    private static List<Row> after(Row round, List<Row> rows) {
        return rows.stream().map(it -> Row.join(round, it)).collect(toList());
    }

    private static List<Row> inRound(Job job, Row round) {
        return job.rows().stream()
                .filter(it -> it.getField(0).equals(round.getField(0)))
                .collect(toList());
    }

    /** Over all copies of the cache that the job has had. */
    static long count(Job job, String name) {
        return job.metrics("cache." + name, Counter.class).stream()
                .mapToLong(Counter::getCount)
                .sum();
    }

    static long gauge(Job job, String name) {
        return job.metrics("cache." + name, Gauge.class).stream()
                .mapToLong(it -> (Long) it.getValue())
                .max()
                .orElse(-1);
    }

    static void assertAnsweredFromMemory(Job job) {
        assertThat(count(job, "hitCount")).isPositive();
        assertThat(count(job, "missCount")).as("%s", Logs.containing("ask the servers")).isZero();
    }
}
