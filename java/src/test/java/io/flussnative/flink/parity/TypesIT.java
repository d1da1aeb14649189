package io.flussnative.flink.parity;

import static io.flussnative.flink.testing.RandomData.ALL_TYPES;
import static io.flussnative.flink.testing.Side.NATIVE;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flussnative.flink.testing.Diagnostics;
import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.FullMatrix;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Parity;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.RandomData;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.fluss.flink.source.deserializer.RowDataDeserializationSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@FullMatrix
class TypesIT extends IntegrationTest {
    private static final String SCALARS = RandomData.columnsOf(RandomData.SCALARS);

    @ParameterizedTest(name = "{0}, parallelism {1}, object reuse {2}")
    @CsvSource({"ZSTD,1,false", "ZSTD,3,true", "LZ4_FRAME,3,false", "NONE,1,true"})
    void everyTypeAtEveryDepth(String compression, int parallelism, boolean reuse) {
        TestTable table =
                table(ALL_TYPES)
                        .buckets(4)
                        .option("table.log.arrow.compression.type", compression)
                        .create();
        List<Row> rows = table.writeInBatches(70, new RandomData(1).rows(table.type(), 200));

        selectAll(table).parallelism(parallelism).objectReuse(reuse).startBoth().expect(rows);
    }

    @ParameterizedTest(name = "object reuse {0}")
    @ValueSource(booleans = {false, true})
    void flatRowsOutliveTheirBatch(boolean reuse) {
        TestTable table = table(SCALARS).create();
        List<Row> rows = table.writeInBatches(50, new RandomData(2).rows(table.type(), 300));

        Parity parity = selectAll(table).objectReuse(reuse).startBoth().expectInOrder(rows);

        parity.end();
        Wait.until("the release of all batches", () -> Diagnostics.liveBatches() == 0);
        assertThat(parity.ours.rows()).isEqualTo(rows);
    }

    @Test
    void rowsThatAreMostlyNestedRowsSurviveAShuffleByThem() {
        TestTable table =
                table("id INT NOT NULL, a ROW<" + ALL_TYPES + ">, k ROW<s STRING, t TIMESTAMP(6)>")
                        .create();
        List<Row> rows = table.write(new RandomData(7).rows(table.type(), 100));
        selectAll(table).startBoth().expectInOrder(rows);
        List<Row> firstOfEach = Rows.project(rows, 2).stream().distinct().collect(toList());
        sql("SELECT DISTINCT k FROM %s", table).parallelism(2).startBoth().expect(firstOfEach);
    }

    @Test
    void aViewedRowThatIsKeptThrowsAndNeverShowsFreedMemory() {
        TestTable table = table(ID_AND_VALUE).create();
        List<Row> rows = table.write(Rows.numbered(0, 10));
        Job job = selectAll(table).objectReuse(true).start(NATIVE).expect(rows);
        RowData kept = job.internalRows().get(0);
        assertThatThrownBy(() -> kept.getLong(0)).hasMessageContaining("pipeline.object-reuse");
        assertThatThrownBy(() -> kept.getString(1)).hasMessageContaining("released");
    }

    @Test
    void nestedValuesOutliveTheirBatch() {
        TestTable table = table(ALL_TYPES).create();
        List<Row> rows = table.writeInBatches(10, new RandomData(3).rows(table.type(), 50));

        Job job = selectAll(table).objectReuse(true).start(NATIVE).expect(rows);

        job.assertNative();
        job.end();
        Wait.until("the release of all batches", () -> Diagnostics.liveBatches() == 0);
        assertThat(job.rows()).isEqualTo(rows);
    }

    @ParameterizedTest(name = "object reuse {0}")
    @ValueSource(booleans = {false, true})
    @EveryConnector
    void dataStreamSeesEveryType(boolean reuse) {
        TestTable table = table(ALL_TYPES).create();
        List<Row> rows = table.writeInBatches(30, new RandomData(4).rows(table.type(), 100));

        Query.stream(table.source(new RowDataDeserializationSchema()))
                .objectReuse(reuse)
                .startBoth()
                .expectInOrder(rows);
    }

    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"ARROW", "INDEXED", "COMPACTED"})
    void dataStreamSeesEveryPrecisionOfTime(String format) {
        String times = RandomData.columnsOf(RandomData.FINE_TIMES);
        TestTable table =
                table(times + ", nested ARRAY<ROW<" + times + ">>")
                        .option("table.log.format", format)
                        .create();
        List<Row> rows = table.write(new RandomData(6).rows(table.type(), 100));
        Query.stream(table.source(new RowDataDeserializationSchema()))
                .startBoth()
                .expectInOrder(rows);
    }

    @Test
    void indexedLogs() {
        assertRowFormatParity(
                table("id BIGINT, " + ALL_TYPES).option("table.log.format", "INDEXED"));
    }

    @Test
    void compactedLogs() {
        assertRowFormatParity(
                table("id BIGINT, " + ALL_TYPES).option("table.log.format", "COMPACTED"));
    }

    @Test
    void compactedChangelogs() {
        assertRowFormatParity(
                table("id BIGINT, " + ALL_TYPES)
                        .primaryKey("id")
                        .option("table.log.format", "COMPACTED"));
    }

    /** The client projects these formats, so the projection is checked too. */
    private void assertRowFormatParity(TableSpec spec) {
        TestTable table = spec.create();
        List<Row> rows = new RandomData(5).rows(table.type(), 100);
        IntStream.range(0, rows.size()).forEach(i -> rows.get(i).setField(0, (long) i));
        table.writeInBatches(30, rows);

        selectAll(table.log()).startBoth().expectInOrder(rows);
        sql("SELECT deep, c9, id, c16 FROM %s", table.log())
                .startBoth()
                .expectInOrder(Rows.project(rows, table.type().getFieldCount() - 1, 10, 0, 17));
    }

    @ParameterizedTest(name = "object reuse {0}")
    @ValueSource(booleans = {false, true})
    void flinkPadsAShortCharWithItsOwnBytes(boolean reuse) {
        TestTable table = table("id BIGINT, c CHAR(10)").create();
        table.write(Row.of(1L, "ab"), Row.of(2L, "abcdefghi"));

        selectAll(table)
                .objectReuse(reuse)
                .set("table.exec.sink.type-length-enforcer", "TRIM_PAD")
                .startBoth()
                .expect(List.of(Row.of(1L, "ab        "), Row.of(2L, "abcdefghi ")));
    }
}
