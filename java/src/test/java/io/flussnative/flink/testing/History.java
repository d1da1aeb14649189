package io.flussnative.flink.testing;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Seeded upserts, partial updates and deletes on one table, and a model of what they leave. */
public final class History {
    private static final String VALUES =
            "n INT, text STRING, tags ARRAY<ROW<a STRING, t TIMESTAMP(6)>>";
    private static final int KEYS = 1200;

    public final TestTable table;
    private final String description;

    /** What a stream gives: the last snapshot's rows, then the changes since. */
    public final List<Row> stream = new ArrayList<>();

    private final Random random;
    private final RandomData data;
    private final List<Row> keys;
    private final Map<Row, Row> state = new HashMap<>();
    private final boolean partitioned;

    /** The key's columns are c0, c1 and so on. If c0 partitions the table, it is a STRING. */
    public History(
            long seed,
            List<String> keyTypes,
            Function<String, TableSpec> tables,
            String description) {
        this.description = description + " " + keyTypes;
        random = new Random(seed);
        data = new RandomData(seed);
        String key =
                RandomData.columnsOf(
                        keyTypes.stream().map(it -> it + " NOT NULL").collect(toList()));
        RowType keyType = Rows.type(key);
        table =
                tables.apply(key + ", " + VALUES)
                        .primaryKey(keyType.getFieldNames().toArray(new String[0]))
                        .create();
        keys = data.rows(keyType, KEYS);
        // Iceberg's encoding would leave such a key with no byte, which Fluss refuses.
        keys.replaceAll(it -> it.equals(Row.of("")) ? Row.of(" ") : it);
        partitioned = description.contains("partitioned");
        if (partitioned) {
            table.createPartition("p");
            keys.forEach(it -> it.setField(0, "p"));
        }
    }

    public List<Row> state() {
        return List.copyOf(state.values());
    }

    public void write(int count) {
        int keyWidth = keys.get(0).getArity();
        int[] keyAndNumber = IntStream.rangeClosed(0, keyWidth).toArray();
        for (int[] columns : new int[][] {null, keyAndNumber}) {
            List<Row> writes = new ArrayList<>();
            for (Row fresh : data.rows(table.type(), columns == null ? count : count / 4)) {
                Row key = keys.get(random.nextInt(KEYS));
                IntStream.range(0, keyWidth).forEach(i -> fresh.setField(i, key.getField(i)));
                // Long enough for a tail to outgrow the smallest budget.
                fresh.setField(
                        keyWidth + 1,
                        random.nextInt(3) == 0 ? null : "x".repeat(random.nextInt(1500)));
                writes.add(
                        columns == null
                                ? upsertOrDelete(key, fresh)
                                : update(key, fresh, keyWidth));
            }
            table.writeColumns(columns, writes);
        }
    }

    public void addColumn() {
        table.addColumn("added", "STRING");
        state.replaceAll((key, row) -> Row.join(row, new Row(1)));
    }

    public void awaitSnapshot() {
        if (partitioned) {
            table.awaitSnapshot("p");
        } else {
            table.awaitSnapshot();
        }
        noteSnapshot();
    }

    /** Says that a KV or lake snapshot now holds all that has been written. */
    public void noteSnapshot() {
        stream.clear();
        stream.addAll(state.values());
    }

    /** Names the table in the failure of a check. */
    public void check(long seed, Runnable check) {
        try {
            check.run();
        } catch (AssertionError e) {
            throw new AssertionError("Seed " + seed + ", table: " + description, e);
        }
    }

    private Row upsertOrDelete(Row key, Row row) {
        if (!state.containsKey(key) || random.nextInt(3) > 0) {
            return put(key, row);
        }
        stream.add(Rows.withKind(RowKind.DELETE, state.remove(key)));
        return Rows.withKind(RowKind.DELETE, row);
    }

    private Row update(Row key, Row fresh, int lastUpdated) {
        Row old = state.getOrDefault(key, new Row(fresh.getArity()));
        for (int i = lastUpdated + 1; i < fresh.getArity(); i++) {
            fresh.setField(i, old.getField(i));
        }
        return put(key, fresh);
    }

    private Row put(Row key, Row row) {
        Row old = state.put(key, row);
        if (old != null) {
            stream.add(Rows.withKind(RowKind.UPDATE_BEFORE, old));
        }
        stream.add(old == null ? row : Rows.withKind(RowKind.UPDATE_AFTER, row));
        return row;
    }
}
