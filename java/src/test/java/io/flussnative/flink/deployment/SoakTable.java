package io.flussnative.flink.deployment;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.StoredRows;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** A table of the soak, and a model of its rows. No two writes have the same value. */
final class SoakTable {
    private static final int KEYS = 5000;
    private static final int RANDOM_BYTES = 300;

    final TestTable table;
    private final Random random;

    /** Each row as the job prints it. */
    private final Map<Long, String> state = new HashMap<>();

    SoakTable(TableSpec spec, Random random) {
        this.random = random;
        table =
                spec.buckets(4)
                        .option("scan.native.mode", "require")
                        .option("scan.native.memory", "1mb")
                        .create();
    }

    void upsertOrDelete(int count) {
        List<Row> rows = new ArrayList<>();
        for (long id : random.longs(count, 0, KEYS).toArray()) {
            Row row = newRow(id);
            if (random.nextInt(10) == 0) {
                row.setKind(RowKind.DELETE);
                state.remove(id);
            }
            rows.add(row);
        }
        table.writeInBatches(200, rows);
    }

    /** Returns the ids of the new rows. */
    List<Long> append(int count, String partition) {
        List<Long> ids = random.longs(count).boxed().collect(toList());
        table.writeInBatches(
                200,
                ids.stream().map(id -> Row.join(newRow(id), Row.of(partition))).collect(toList()));
        return ids;
    }

    /** Later jobs will not see these rows. */
    void forget(List<Long> ids) {
        ids.forEach(state::remove);
    }

    /**
     * How many rows the committed changes get wrong so far. A change that came twice fails at once.
     */
    long differences(Path output) {
        Map<String, Integer> balance = new HashMap<>();
        state.values().forEach(row -> balance.put(row, -1));
        Set<String> seen = new HashSet<>();
        for (String change : committed(output)) {
            String row = change.substring("+I ".length());
            assertThat(seen.add(change.charAt(0) + row))
                    .as("the first time for %s in %s", change, table)
                    .isTrue();
            balance.merge(row, change.startsWith("+") ? 1 : -1, Integer::sum);
        }
        return balance.values().stream().filter(count -> count != 0).count();
    }

    boolean hasCommitted(List<Long> ids, Path output) {
        Set<String> changes = Set.copyOf(committed(output));
        return ids.stream().allMatch(id -> changes.contains("+I " + state.get(id)));
    }

    /** A restored job writes rows again, but never one that is not in this table. */
    boolean isCopied(Collection<Long> ids, TestTable copy) {
        Set<String> rows =
                StoredRows.all(copy).stream()
                        .map(it -> it.getField(0) + " " + it.getField(1))
                        .collect(toSet());
        assertThat(Set.copyOf(state.values()).containsAll(rows))
                .as("only rows of %s", table)
                .isTrue();
        return ids.stream().map(state::get).allMatch(rows::contains);
    }

    boolean isCopiedWhole(TestTable copy) {
        return isCopied(state.keySet(), copy);
    }

    List<String> committed(Path output) {
        return DistributionTest.committedIn(output.resolve(table.toString()));
    }

    private Row newRow(long id) {
        byte[] bytes = new byte[RANDOM_BYTES];
        random.nextBytes(bytes);
        String value = Base64.getEncoder().encodeToString(bytes);
        state.put(id, id + " " + value);
        return Row.of(id, value);
    }
}
