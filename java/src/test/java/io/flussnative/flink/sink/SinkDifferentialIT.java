package io.flussnative.flink.sink;

import static io.flussnative.flink.testing.Copies.assertStoredAlike;
import static io.flussnative.flink.testing.Copies.assertWrittenNatively;
import static io.flussnative.flink.testing.Side.NATIVE;
import static io.flussnative.flink.testing.Side.STOCK;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.testing.Copies;
import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Jars;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.StoredRows;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/**
 * Both sinks get the same rows, and Fluss's own client must read the same from the same buckets.
 */
class SinkDifferentialIT extends IntegrationTest {
    private static final long SEED = Long.getLong("fluss.test.seed", 30);
    private static final String COMPRESSION = "table.log.arrow.compression.type";
    private static final List<String> COMPRESSIONS = List.of("ZSTD", "LZ4_FRAME", "NONE");

    @Test
    @EveryJar
    void everyTypeAtEveryDepthWithEachCompression() {
        String columns = RandomData.ALL_TYPES;
        TestTable source = table(columns).create();
        List<Row> rows = source.write(new RandomData(SEED).rows(source.type(), 200));

        for (String compression : COMPRESSIONS) {
            // Our source gives binary rows, and stock's gives generic ones.
            String from =
                    source.with("scan.native.mode", compression.equals("ZSTD") ? "off" : "auto");
            compare(from, () -> table(columns).option(COMPRESSION, compression), rows);
        }
    }

    @Test
    @EveryConnector
    void drawnColumnsKeysPartitionsAndBatchSizes() {
        for (long seed = SEED; seed < SEED + Long.getLong("fluss.test.rounds", 4); seed++) {
            Random random = new Random(seed);
            RandomData data = new RandomData(seed);
            String key = RandomData.SCALARS.get(random.nextInt(RandomData.SCALARS.size()));
            String drawn = "k " + key + " NOT NULL, " + data.columns(1 + random.nextInt(70), 2);
            String columns = "region STRING, n INT, " + drawn;
            List<Row> rows =
                    data.rows(Rows.type(drawn), 400).stream()
                            .map(
                                    it ->
                                            Row.join(
                                                    Row.of(
                                                            "r" + random.nextInt(2),
                                                            random.nextInt(2)),
                                                    it))
                            .collect(toList());
            TestTable source = table(columns).create();
            source.writeInBatches(100, rows);
            boolean isPartitioned = seed % 2 == 0;
            String compression = COMPRESSIONS.get(random.nextInt(3));
            int buckets = 1 + random.nextInt(3);

            compare(
                    source.with("scan.native.mode", random.nextBoolean() ? "off" : "auto"),
                    () -> {
                        TableSpec spec =
                                table(columns)
                                        .buckets(buckets, "k")
                                        .option(COMPRESSION, compression)
                                        .option("table.log.arrow.compression.zstd.level", "7")
                                        .option("client.writer.batch-size", "32kb")
                                        .option("client.writer.buffer.page-size", "4kb");
                        return isPartitioned ? spec.partitionedBy("region", "n") : spec;
                    },
                    rows);
        }
    }

    @Test
    void everyTypeOfBucketKeyTogether() {
        String columns =
                RandomData.columnsOf(
                        RandomData.SCALARS.stream().map(it -> it + " NOT NULL").collect(toList()));
        TestTable source = table(columns).create();
        List<Row> rows = source.write(new RandomData(SEED).rows(source.type(), 200));

        compare(
                source,
                () ->
                        table(columns)
                                .buckets(5, source.type().getFieldNames().toArray(new String[0])),
                rows);
    }

    @Test
    void aServerProjectsOurBatches() {
        TestTable source = table("a ARRAY<STRING>, b BOOLEAN, " + ID_AND_VALUE).create();
        TestTable target = table("a ARRAY<STRING>, b BOOLEAN, " + ID_AND_VALUE).create();
        List<Row> rows = source.write(new RandomData(SEED).rows(source.type(), 300));

        assertWrittenNatively(
                Copies.run(Copies.query(fluss(), source, target), NATIVE, target, 300), 300);

        sql("SELECT b, v FROM %s", target).startBoth().expectInOrder(Rows.project(rows, 1, 3));
    }

    private void compare(Object source, Supplier<TableSpec> spec, List<Row> rows) {
        TestTable stocks = spec.get().create();
        TestTable ours = spec.get().create();
        Copies.run(Copies.query(fluss(), source, stocks), STOCK, stocks, rows.size());
        Job job =
                Copies.run(
                        Copies.query(fluss(), source, ours.with("sink.native.mode", "require")),
                        NATIVE,
                        ours,
                        rows.size());

        assertStoredAlike(stocks, ours, rows);
        assertThat(job.count("nativeRows") == 0)
                .as("generic rows")
                .isEqualTo(source.toString().contains("'off'"));
        assertThat(job.count("nativeRowsWritten") + job.count("fallbackRowsWritten"))
                .isEqualTo(rows.size());
        // Connector 1.0.0 writes the first rows of a new partition itself.
        if (Jars.hasConnector091()
                || !StoredRows.byBucket(ours).keySet().iterator().next().contains("$")) {
            assertWrittenNatively(job, rows.size());
        }
    }
}
