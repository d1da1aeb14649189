package io.flussnative.flink.kernel;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.types.Row;

/** Holds scans under seeded filters to Java's evaluation of those filters on the whole table. */
final class SeededPruning {
    private static final String COLUMNS = "p STRING, id BIGINT, n INT";
    private static final List<String> PARTITIONS = List.of("a", "b", "c");

    private static final long SEED = Long.getLong("fluss.test.seed", 0);
    private static final int IDS = 120;
    private static final int FILTERS = 40;

    private final Random random = new Random(SEED);

    static TestTable logTable(Function<String, TableSpec> tables) {
        return partitioned(tables.apply(COLUMNS).buckets(4, "id"));
    }

    static TestTable keyedTable(Function<String, TableSpec> tables) {
        return partitioned(tables.apply(COLUMNS).primaryKey("p", "id").buckets(4));
    }

    private static TestTable partitioned(TableSpec spec) {
        TestTable table = spec.partitionedBy("p").create();
        PARTITIONS.forEach(table::createPartition);
        return table;
    }

    /** Each id once in each partition. The values of one round lie apart from those of others. */
    List<Row> rows(int round, int everyNth) {
        List<Row> rows = new ArrayList<>();
        for (String partition : PARTITIONS) {
            for (long id = 0; id < IDS; id += everyNth) {
                rows.add(
                        Row.of(
                                partition,
                                id,
                                random.nextInt(8) == 0 ? null : 100 * round + random.nextInt(100)));
            }
        }
        return rows;
    }

    void check(FlussScan scan, List<Row> rows) {
        scan.expect(rows);
        for (int i = 0; i < FILTERS; i++) {
            Filter filter = filter(2);
            scan.with("--where", filter.sql)
                    .expect(rows.stream().filter(filter.isTrue).collect(toList()));
        }
        FlussScan.Plan plan = scan.with("--where", "p = 'b' AND id = 7").plan();
        assertThat(plan.statistic("pruned_partitions")).isEqualTo(PARTITIONS.size() - 1);
        assertThat(plan.statistic("pruned_buckets")).isPositive();
        assertThat(plan.statistic("estimated_rows"))
                .isLessThan(scan.plan().statistic("estimated_rows") / 4);
    }

    private Filter filter(int depth) {
        if (depth == 0) {
            return test();
        }
        Filter a = filter(random.nextInt(depth));
        Filter b = filter(random.nextInt(depth));
        switch (random.nextInt(4)) {
            case 0:
                return new Filter("NOT (" + a.sql + ")", a.isFalse, a.isTrue);
            case 1:
                return new Filter(
                        "(" + a.sql + " OR " + b.sql + ")",
                        a.isTrue.or(b.isTrue),
                        a.isFalse.and(b.isFalse));
            default:
                return new Filter(
                        "(" + a.sql + " AND " + b.sql + ")",
                        a.isTrue.and(b.isTrue),
                        a.isFalse.or(b.isFalse));
        }
    }

    private Filter test() {
        String partition = PARTITIONS.get(random.nextInt(PARTITIONS.size()));
        long id = random.nextInt(IDS);
        long other = random.nextInt(IDS);
        int n = random.nextInt(300);
        switch (random.nextInt(8)) {
            case 0:
                return on(0, "p = '" + partition + "'", partition::equals);
            case 1:
                return on(0, "p > '" + partition + "'", it -> partition.compareTo((String) it) < 0);
            case 2:
                return on(1, "id = " + id, it -> it.equals(id));
            case 3:
                return on(
                        1,
                        "id IN (" + id + ", " + other + ")",
                        it -> it.equals(id) || it.equals(other));
            case 4:
                return on(1, "id < " + id, it -> (Long) it < id);
            case 5:
                return new Filter(
                        "n IS NULL",
                        row -> row.getField(2) == null,
                        row -> row.getField(2) != null);
            case 6:
                return on(2, "n >= " + n, it -> (Integer) it >= n);
            default:
                return on(2, "n < " + n, it -> (Integer) it < n);
        }
    }

    private static Filter on(int column, String sql, Predicate<Object> holds) {
        Predicate<Row> isKnown = row -> row.getField(column) != null;
        Predicate<Row> isTrue = isKnown.and(row -> holds.test(row.getField(column)));
        return new Filter(sql, isTrue, isKnown.and(isTrue.negate()));
    }

    /** For a null it may be neither true nor false. */
    private static final class Filter {
        final String sql;
        final Predicate<Row> isTrue;
        final Predicate<Row> isFalse;

        Filter(String sql, Predicate<Row> isTrue, Predicate<Row> isFalse) {
            this.sql = sql;
            this.isTrue = isTrue;
            this.isFalse = isFalse;
        }
    }
}
