package io.flussnative.flink.snapshot;

import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.History;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TableSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables with snapshots at random points of their history. Each store has a subclass. */
abstract class HistoryCases extends IntegrationTest {
    private static final long SEED = Long.getLong("fluss.test.seed", 0);
    private static final List<String> TWO_KEYS = List.of("STRING", "INT");
    private static final String LAKE = "table.datalake.format";

    private final Random random = new Random(SEED);
    private final List<History> histories = new ArrayList<>();

    @Test
    void aStreamGivesTheSnapshotInStocksOrderAndThenItsChanges() {
        addHistoriesOfEachLayout();
        writeHistories();
        for (History history : histories) {
            Parity parity = selectAll(history.table).startBoth();
            history.check(
                    SEED, () -> parity.expect(history.stream).expectInOrder(parity.stock.rows()));
            parity.end();
        }
    }

    @Test
    @Tag("connector-1.0")
    void aBatchReadGivesTheStateInStocksOrderWithAndWithoutSpill(@TempDir Path directory) {
        addHistoriesOfEachLayout();
        addHistoriesOfEachKeyEncoding();
        writeHistories();
        add("no snapshot", TWO_KEYS, spec -> spec).write(2000);
        for (History history : histories) {
            Path spill = directory.resolve(history.table.toString());
            history.check(SEED, () -> assertBatchReads(history, spill));
        }
    }

    private void assertBatchReads(History history, Path spill) {
        List<Row> state = history.state();
        Parity parity = selectAll(history.table).batch().startBoth().awaitEnd().expect(state);
        List<Row> ordered = parity.stock.rows();
        parity.expectInOrder(ordered);

        String small =
                history.table.with(
                        "scan.native.memory", "1mb", "client.scanner.io.tmpdir", spill.toString());
        selectAll(small).batch().start(NATIVE).awaitEnd().expectInOrder(ordered).assertNative();
        assertThat(spill).as("made for the spill, and left empty").isEmptyDirectory();

        int number = history.table.type().getFieldIndex("n");
        sql("SELECT n FROM %s", history.table)
                .batch()
                .start(NATIVE)
                .awaitEnd()
                .expectInOrder(Rows.project(ordered, number))
                .assertNative();
    }

    private void addHistoriesOfEachLayout() {
        add("default", List.of("BIGINT", "DATE"), spec -> spec);
        add("indexed", TWO_KEYS, spec -> spec.option("table.kv.format", "INDEXED"));
        add("partitioned", TWO_KEYS, spec -> spec.partitionedBy("c0"));
        add("paimon", RandomData.SCALARS, spec -> spec.option(LAKE, "paimon"));
    }

    private void addHistoriesOfEachKeyEncoding() {
        add("compacted", RandomData.SCALARS, spec -> spec);
        for (String version : List.of("1", "2")) {
            add(
                    "own bucket key in format " + version,
                    TWO_KEYS,
                    spec ->
                            spec.option(LAKE, "paimon")
                                    .option("table.kv.format-version", version)
                                    .buckets(1, "c0"));
        }
        for (String type :
                List.of(
                        "INT",
                        "BIGINT",
                        "STRING",
                        "DECIMAL(20,2)",
                        "TIME(0)",
                        "TIMESTAMP(3)",
                        "TIMESTAMP(6)")) {
            add("iceberg", List.of(type), spec -> spec.option(LAKE, "iceberg"));
        }
    }

    private History add(String description, List<String> keyTypes, UnaryOperator<TableSpec> shape) {
        History history =
                new History(
                        random.nextLong(),
                        keyTypes,
                        columns -> shape.apply(table(columns)),
                        description);
        histories.add(history);
        return history;
    }

    /** All tables go through each step together, so that their waits overlap. */
    private void writeHistories() {
        for (int round = 0; round < 3; round++) {
            if (round == 1) {
                histories.get(0).addColumn();
                histories.get(1).addColumn();
            }
            histories.forEach(history -> history.write(50 + random.nextInt(600)));
            histories.forEach(History::awaitSnapshot);
        }
        fluss().pauseSnapshots();
        histories.forEach(history -> history.write(1000 + random.nextInt(500)));
    }
}
