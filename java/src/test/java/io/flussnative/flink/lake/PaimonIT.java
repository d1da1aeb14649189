package io.flussnative.flink.lake;

import static io.flussnative.flink.testing.PaimonTools.compact;
import static io.flussnative.flink.testing.Rows.concat;
import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.cluster.Warehouse;
import io.flussnative.flink.NativeReadRequiredException;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.PaimonTools;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.Side;
import io.flussnative.flink.testing.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.Row;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypes;
import org.assertj.core.api.Condition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("try") // Paimon's resources may throw InterruptedException on close.
class PaimonIT extends UnionReadCases {
    @Override
    Lake lake() {
        return Lake.onLocalFiles(Warehouse.Format.PAIMON);
    }

    @Override
    List<String> scalars() {
        return RandomData.SCALARS;
    }

    @Override
    boolean stockMerges() {
        return true;
    }

    @Override
    List<String> filters() {
        return List.of(
                "id >= 100 AND id <= 300 AND n < 0",
                "n IS NULL OR v <> ''  AND id IN (1, 5, 77, 399)",
                "v LIKE 'a%' OR v LIKE '%b' OR v LIKE '%Z%'",
                "v > '9' AND n IS NOT NULL",
                "f < -1E0",
                "d <= -1.25",
                "ts > TIMESTAMP '2500-01-01 00:00:00.000001'");
    }

    @Override
    void rewrite(TestTable table, List<Row> rows) throws Exception {
        rewrite(table, Map.of(), List.of(rows));
    }

    private void rewrite(TestTable table, Map<String, String> options, List<List<Row>> commits)
            throws Exception {
        Identifier name = PaimonTools.nameOf(table);
        try (Catalog catalog = PaimonTools.catalog(lake());
                IOManager scratch = PaimonTools.scratch(lake())) {
            catalog.dropTable(name, false);
            Schema.Builder schema =
                    Schema.newBuilder()
                            .column("id", DataTypes.BIGINT())
                            .column("v", DataTypes.STRING());
            catalog.createTable(
                    name,
                    schema.primaryKey("id").option("bucket", "1").options(options).build(),
                    false);
            Table rewritten = catalog.getTable(name);
            for (List<Row> rows : commits) {
                BatchWriteBuilder builder = rewritten.newBatchWriteBuilder();
                try (BatchTableWrite write = builder.newWrite();
                        BatchTableCommit commit = builder.newCommit()) {
                    write.withIOManager(scratch);
                    for (Row row : rows) {
                        write.write(
                                GenericRow.of(
                                        row.getField(0),
                                        BinaryString.fromString(row.getFieldAs(1))));
                    }
                    commit.commit(write.prepareCommit());
                }
            }
            // Fluss goes on asking for the snapshot that it knows.
            Path snapshots = lake().folder(table).resolve("snapshot");
            String latest =
                    Files.readString(
                            snapshots.resolve(
                                    "snapshot-" + rewritten.latestSnapshot().orElseThrow().id()));
            long known = lake().snapshotId(table);
            Files.writeString(
                    snapshots.resolve("snapshot-" + known),
                    latest.replaceFirst("\"id\" : \\d+", "\"id\" : " + known));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "deduplicate,,c,c",
        "partial-update,a,c,c",
        "first-row,a,a,c",
        "aggregation,a,'a,b,c',c"
    })
    void eachMergeEngineGivesItsRows(String engine, String first, String second, String third)
            throws Exception {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        tier(table, numbered(0, 1));
        Map<String, String> options = new HashMap<>(Map.of("merge-engine", engine));
        if (engine.equals("aggregation")) {
            options.put("fields.v.aggregate-function", "listagg");
        }
        rewrite(
                table,
                options,
                List.of(
                        List.of(Row.of(1L, "a"), Row.of(2L, "a")),
                        List.of(Row.of(1L, null), Row.of(2L, "b")),
                        List.of(Row.of(2L, "c"), Row.of(3L, "c"))));
        List<Row> merged = List.of(Row.of(1L, first), Row.of(2L, second), Row.of(3L, third));
        assertNativeBatch(table, concat(merged, table.write(numbered(4, 5))));
    }

    @Test
    void manyOverlappingFilesAreMergedWithinTheBudget() throws Exception {
        int files = 25;
        long budget = 16 << 20;
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        tier(table, numbered(0, 1));
        Random random = new Random(0);
        Map<Long, Row> newest = new TreeMap<>();
        List<List<Row>> commits = new ArrayList<>();
        for (int file = 0; file < files; file++) {
            commits.add(new ArrayList<>());
            for (long id : random.longs(700, 0, 20_000).toArray()) {
                byte[] noise = new byte[1000];
                random.nextBytes(noise);
                newest.put(id, Row.of(id, Base64.getEncoder().encodeToString(noise)));
                commits.get(file).add(newest.get(id));
            }
        }
        rewrite(table, Map.of("write-only", "true"), commits);
        assertThat(lake().files(table)).hasSize(files);
        String source = table.with("scan.native.memory", budget + "b");
        List<Row> rows = List.copyOf(newest.values());

        Job stream = selectAll(source).throttled(true).start(NATIVE);
        assertThat(stream.peakBytesHeldUntil(150)).isBetween(1L, budget);
        stream.fullSpeed();
        stream.expectInOrder(rows).assertNative();
        stream.end();

        Job batch = selectAll(source).batch().throttled(true).start(NATIVE);
        assertThat(batch.peakBytesHeldUntil(150)).isBetween(1L, budget);
        batch.fullSpeed();
        batch.awaitEnd().expect(rows).assertNative();
    }

    /** A checkpoint counts rows in the order of their keys, so each type must sort as in Paimon. */
    @Test
    void overlappingFilesWithKeysOfEachTypeComeInStocksOrder() {
        List<String> types = new ArrayList<>(RandomData.SCALARS);
        types.removeAll(List.of("FLOAT", "DOUBLE"));
        List<String> key =
                IntStream.range(0, types.size()).mapToObj(i -> "c" + i).collect(toList());
        String columns =
                RandomData.columnsOf(types.stream().map(it -> it + " NOT NULL").collect(toList()));
        TestTable table =
                table(columns + ", round INT").primaryKey(key.toArray(String[]::new)).create();
        List<Row> drawn = new RandomData(0).rows(table.type(), 30);
        // Each key differs from the first in one column, which then decides its place.
        Set<Row> keys = new LinkedHashSet<>();
        for (int column = 0; column < types.size(); column++) {
            for (Row other : drawn) {
                Row row = Row.copy(drawn.get(0));
                row.setField(column, other.getField(column));
                row.setField(types.size(), null);
                keys.add(row);
            }
        }
        List<Row> rows = new ArrayList<>(keys);
        Collections.shuffle(rows, new Random(0));
        tier(table, rows.subList(0, rows.size() * 2 / 3));
        List<Row> newer = rows.subList(rows.size() / 3, rows.size());
        newer.forEach(row -> row.setField(types.size(), 2));
        tier(table, newer);

        expectStocksOrder(selectAll(table).startBoth().expect(rows));
    }

    @Test
    void deletionVectorsBeforeAndAfterCompaction() throws Exception {
        TestTable table =
                table(ID_AND_VALUE)
                        .primaryKey("id")
                        .option("paimon.deletion-vectors.enabled", "true")
                        .create();
        tier(table, numbered(0, 5000));
        // Until a compaction no lake snapshot is readable, and all comes from the log.
        selectAll(table).startBoth().expect(numbered(0, 5000)).end();
        compact(lake(), table, false);
        List<Row> changed = List.of(Row.of(10L, "new"), Row.of(11L, "new"));
        tier(table, concat(deletes(numbered(0, 10)), changed));
        assertNativeBatch(table, concat(changed, numbered(12, 5000)));

        compact(lake(), table, false);
        tier(table, numbered(5000, 5001));
        assertThat(lake().folder(table).resolve("index"))
                .as("deletion vectors")
                .isNotEmptyDirectory();
        List<Row> rows = concat(changed, numbered(12, 5001));
        assertNativeBatch(table, rows);
        Parity stream = selectAll(table).startBoth().expect(rows);
        stream.expectInOrder(stream.stock.rows());
    }

    @Test
    void filesThatAnotherToolCompactedAndExpiredLeaveNothingBehind() throws Exception {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        for (int round = 0; round < 3; round++) {
            tier(table, numbered(0, 100 + round));
        }
        assertNativeBatch(table, numbered(0, 102));
        List<Path> compactedAway = lake().files(table);
        compact(lake(), table, true);
        tier(table, deletes(numbered(0, 10)));
        for (Path file : compactedAway) {
            Files.delete(file);
        }
        assertNativeBatch(table, numbered(10, 102));
    }

    @Test
    void anEmptySplitBetweenFullOnes() {
        TestTable table =
                table(ID_AND_VALUE)
                        .primaryKey("id")
                        .option("paimon.source.split.target-size", "1b")
                        .create();
        tier(table, numbered(0, 10));
        tier(table, numbered(10, 20));
        tier(table, deletes(numbered(10, 20)));
        tier(table, numbered(20, 30));
        List<Row> rows = concat(numbered(0, 10), numbered(20, 30));
        selectAll(table).start(NATIVE).expectInOrder(rows).assertNative();
        selectAll(table.with("client.from-the-future", "1")).start(NATIVE).expectInOrder(rows);
        assertNativeBatch(table, rows);
    }

    @Test
    void columnsAddedBeforeAndAfterTiering() {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        tier(table, numbered(0, 10));
        table.addColumn("tiered", "STRING");
        tier(table, numbered(5, 15, "a"));
        table.addColumn("logged", "ARRAY<INT>");
        List<Row> logged = table.write(numbered(15, 20, "b", new Integer[] {1}));
        List<Row> rows =
                concat(concat(numbered(0, 5, null, null), numbered(5, 15, "a", null)), logged);
        selectAll(table).startBoth().expectInOrder(rows);
        assertNativeBatch(table, rows);
    }

    @Test
    void orcIsNativeExceptForTimestampsAndAvroFallsBack() {
        List<String> types = new ArrayList<>(RandomData.SCALARS);
        types.removeIf(
                it -> it.startsWith("TIMESTAMP") || it.startsWith("CHAR") || it.equals("DATE"));
        String plain = RandomData.columnsOf(types) + ", nested MAP<INT NOT NULL, ARRAY<STRING>>";
        TestTable orc = table(plain).option("paimon.file.format", "orc").create();
        TestTable timed = table("ts TIMESTAMP(3)").option("paimon.file.format", "orc").create();
        TestTable avro = table(ID_AND_VALUE).option("paimon.file.format", "avro").create();
        List<Row> rows = orc.write(new RandomData(1).rows(orc.type(), 200));
        List<Row> times = timed.write(Row.of(LocalDateTime.parse("2024-01-01T12:00:00")));
        avro.write(numbered(0, 100));
        lake().tier(orc, timed, avro);
        selectAll(orc).startBoth().expectInOrder(rows);
        selectAll(timed).start(NATIVE).expect(times);
        assertThat(Logs.containing("on stock code"))
                .singleElement()
                .asString()
                .contains("`ts`", "ORC");

        avro.write(numbered(100, 130));
        Job job = selectAll(avro).start(NATIVE).expectInOrder(numbered(0, 130));
        assertThat(List.of(job.count("fallbackRows"), job.count("nativeRows")))
                .containsExactly(100L, 30L);
        Job required = selectAll(avro).set("scan.native.mode", "require").start(NATIVE);
        assertThat(required.awaitFailure(NativeReadRequiredException.class))
                .hasMessageContaining("`avro`");
    }

    @ParameterizedTest
    @CsvSource({"deduplicate, 101, 0", "partial-update, 100, 1"})
    void invalidTextIsReadAsStoredAndStockGoesOnFromWhereTheCrateRefusesIt(
            String engine, long nativeRows, long fallbackRows) {
        TestTable table =
                table(ID_AND_VALUE)
                        .primaryKey("id")
                        .option("paimon.merge-engine", engine)
                        .option("paimon.source.split.target-size", "1b")
                        .create();
        tier(table, numbered(0, 100));
        table.writeInternal(
                null,
                List.of(GenericRowData.of(100L, StringData.fromBytes(new byte[] {(byte) 0xff}))));
        lake().tier(table);

        Job job =
                selectAll(table)
                        .start(NATIVE)
                        .expectInOrder(concat(numbered(0, 100), List.of(Row.of(100L, "\ufffd"))));
        assertThat(List.of(job.count("nativeRows"), job.count("fallbackRows")))
                .containsExactly(nativeRows, fallbackRows);
    }

    @Test
    void aTimestampBeyondNanosecondsFallsBackOnlyWhereTheCrateReadsIt() {
        // Such a log brings the value to the lake unharmed, as a KV snapshot does.
        Function<String, TestTable> withEngine =
                engine ->
                        table("id BIGINT, r ROW<ts TIMESTAMP(7)>")
                                .primaryKey("id")
                                .option("table.log.format", "COMPACTED")
                                .option("paimon.merge-engine", engine)
                                .create();
        TestTable ours = withEngine.apply("deduplicate");
        TestTable theCrates = withEngine.apply("partial-update");
        List<Row> rows =
                List.of(
                        Row.of(1L, Row.of(LocalDateTime.parse("9999-12-31T00:00:00.0000001"))),
                        Row.of(2L, Row.of(LocalDateTime.parse("0001-01-01T00:00:00"))));
        theCrates.write(ours.write(rows));
        lake().tier(ours, theCrates);

        selectAll(ours).start(NATIVE).expect(rows).assertNative();
        assertFallsBack(theCrates, rows, "only from 1677 to 2262");
    }

    @Test
    void everyTypeHasTheSameValueWhereTheCrateReadsIt() {
        TestTable table =
                table("id BIGINT, " + everyType())
                        .primaryKey("id")
                        .option("paimon.merge-engine", "partial-update")
                        .create();

        assertNativeBatch(table + " WHERE id >= 0", tier(table, numberedAtRandom(table, 200)));
    }

    /**
     * The orc-rust crate would give the last row of the first file, if it were asked to skip it.
     */
    @ParameterizedTest
    @CsvSource({"deduplicate", "partial-update"})
    void deletionVectorsOnOrcFallBackOnlyWhereTheCrateReadsThem(String engine) throws Exception {
        TestTable table =
                table(ID_AND_VALUE)
                        .primaryKey("id")
                        .option("paimon.file.format", "orc")
                        .option("paimon.deletion-vectors.enabled", "true")
                        .option("paimon.merge-engine", engine)
                        .option("table.changelog.image", "wal")
                        .create();
        tier(table, numbered(0, 4098));
        compact(lake(), table, false);
        List<Row> changed = tier(table, List.of(Row.of(4097L, "new")));
        compact(lake(), table, false);
        List<Row> rows =
                concat(concat(numbered(0, 4097), changed), tier(table, numbered(5000, 5001)));

        if (engine.equals("deduplicate")) {
            assertNativeBatch(table, rows);
        } else {
            assertFallsBack(table, rows, "deletion vectors on ORC");
        }
    }

    @Test
    void aBloomFilterInOrcLosesNoRow() {
        TestTable table =
                table("id BIGINT, b BOOLEAN")
                        .option("paimon.file.format", "orc")
                        .option("paimon.orc.bloom.filter.columns", "b")
                        .create();
        List<Row> rows = tier(table, List.of(Row.of(1L, false), Row.of(2L, true)));

        assertNativeBatch(table + " WHERE b = FALSE", rows.subList(0, 1));
    }

    @ParameterizedTest
    @CsvSource({"ignore-delete", "deduplicate.ignore-delete"})
    void aTableThatIgnoresDeletesKeepsItsRows(String option) {
        TestTable table =
                table(ID_AND_VALUE).primaryKey("id").option("paimon." + option, "true").create();
        List<Row> rows = tier(table, numbered(0, 3));
        tier(table, deletes(numbered(1, 2)));

        selectAll(table).startBoth().expectInOrder(rows);
    }

    @ParameterizedTest
    @CsvSource({"ascending, b", "descending, a"})
    void aSequenceFieldCountsBeforeTheOrderOfWritingAndANullLoses(String order, String winner)
            throws Exception {
        TestTable table = table(ID_AND_VALUE).primaryKey("id").create();
        tier(table, numbered(0, 1));
        rewrite(
                table,
                Map.of("sequence.field", "v", "sequence.field.sort-order", order),
                List.of(
                        List.of(
                                Row.of(1L, "a"),
                                Row.of(2L, "b"),
                                Row.of(3L, "c"),
                                Row.of(4L, null)),
                        List.of(
                                Row.of(1L, "b"),
                                Row.of(2L, "a"),
                                Row.of(3L, null),
                                Row.of(4L, "d"))));

        assertNativeBatch(
                table,
                List.of(Row.of(1L, winner), Row.of(2L, winner), Row.of(3L, "c"), Row.of(4L, "d")));
    }

    /**
     * The lake then keeps other rows than Fluss does, so stock's reader is the only referee. The
     * types differ because Paimon 1.3.1 caches comparators by type, whatever their order.
     */
    @ParameterizedTest
    @CsvSource({"ascending, 6", "descending, 9"})
    void sequenceFieldsThatGoBackAndForthGiveStocksRows(String order, int precision) {
        TestTable table =
                table("id BIGINT, flag BOOLEAN, ts TIMESTAMP(" + precision + "), v STRING")
                        .primaryKey("id")
                        .option("table.changelog.image", "wal")
                        .option("paimon.sequence.field", "flag,ts")
                        .option("paimon.sequence.field.sort-order", order)
                        .create();
        for (int round = 0; round < 3; round++) {
            List<Row> rows = new RandomData(round).rows(table.type(), 300);
            IntStream.range(0, 300).forEach(i -> rows.get(i).setField(0, (long) i));
            tier(table, rows);
        }

        List<Row> stocks = selectAll(table).batch().start(Side.STOCK).awaitEnd().rows();
        assertThat(stocks).hasSize(300);
        selectAll(table).start(NATIVE).expectInOrder(stocks).assertNative();
        assertNativeBatch(table.with("scan.native.memory", "1mb"), stocks);
    }

    @Test
    void anOptionThatNoTestCoversFallsBack() {
        TestTable table =
                table(ID_AND_VALUE).option("paimon.scan.ignore-corrupt-files", "true").create();

        assertFallsBack(table, tier(table, numbered(0, 10)), "'scan.ignore-corrupt-files'");
    }

    @Test
    void anAvroLakeIsToldAtPlanningAndAtTheEnd() {
        TestTable table = table(ID_AND_VALUE).option("paimon.file.format", "avro").create();
        List<Row> rows = concat(tier(table, numbered(0, 10)), table.write(numbered(10, 13)));
        Query query = selectAll(table).batch();
        assertThat(query.explain(NATIVE))
                .contains("lakeReader=[stock: its files are in the format avro]");
        assertThat(Logs.containing("WARN Stock code will read the lake of " + table.path()))
                .isNotEmpty();

        Job job = query.start(NATIVE).awaitEnd().expect(rows);
        assertThat(Logs.containing("WARN Finished reading " + table.path()))
                .singleElement()
                .asString()
                .contains("3 rows by native code, 10 by stock code", "avro")
                .containsPattern("native CPU time: \\d+ ms");
        String prefix = "fluss.native " + table.path();
        assertThat(job.accumulators())
                .containsEntry(prefix + " nativeRows", 3L)
                .containsEntry(prefix + " fallbackRows", 10L)
                .hasEntrySatisfying(
                        prefix + " nativeCpuTime", it -> assertThat((Long) it).isPositive())
                .hasEntrySatisfying(
                        new Condition<Map.Entry<String, Object>>(
                                it -> it.getKey().matches(prefix + " fallbacks: .*avro.*"),
                                "the reason"));
    }

    private void assertFallsBack(TestTable table, List<Row> rows, String reason) {
        selectAll(table).start(NATIVE).expect(rows);
        assertThat(Logs.containing("on stock code")).singleElement().asString().contains(reason);
    }
}
