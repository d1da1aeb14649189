package io.flussnative.flink.operation;

import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flussnative.flink.NativeFlussSource;
import io.flussnative.flink.testing.EveryJar;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.TableSpec;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.Row;
import org.apache.fluss.flink.source.deserializer.RowDataDeserializationSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsIT extends IntegrationTest {
    private static final String MODE = "scan.native.mode";

    @ParameterizedTest(name = "hint {0}, table {1}, catalog {2}, Flink {3}: native is {4}")
    @CsvSource({
        ",,,,true",
        ",,,off,false",
        ",,auto,off,true",
        ",,OFF,auto,false",
        ",Require,off,off,true",
        ",off,auto,auto,false",
        "AUTO,off,off,off,true",
        "oFf,require,require,require,false"
    })
    void theNearestSettingWins(
            String hint, String ofTable, String ofCatalog, String ofFlink, boolean isNative) {
        TableSpec spec = table(ID_AND_VALUE);
        Optional.ofNullable(ofTable).ifPresent(mode -> spec.option(MODE, mode));
        TestTable table = spec.create();
        Query query = selectAll(hint == null ? table : table.with(MODE, hint));
        Optional.ofNullable(ofCatalog).ifPresent(mode -> query.catalogOption(MODE, mode));
        Optional.ofNullable(ofFlink).ifPresent(mode -> query.set(MODE, mode));

        Job job = query.start(NATIVE).expect(table.write(numbered(0, 10)));

        if (isNative) {
            job.assertNative();
        } else {
            assertThat(job.metricNames()).noneMatch(name -> name.startsWith("fluss.native"));
            assertThat(job.internalRows()).hasOnlyElementsOfType(GenericRowData.class);
        }
    }

    @ParameterizedTest(name = "{0} = {1}")
    @CsvSource({
        "scan.native.mode, always, auto require off",
        "scan.native.mdoe, auto, scan.native.mode scan.native.memory scan.native.library-dir",
        "scan.native.memory, plenty, plenty",
        "scan.native.memory, 10kb, least",
        "scan.native.max-tail-size, -1, least"
    })
    void aBadOptionIsNamedWhereverItIsSet(String key, String value, String words) {
        TestTable plain = table(ID_AND_VALUE).create();
        List<Query> queries =
                List.of(
                        selectAll(plain.with(key, value)),
                        selectAll(table(ID_AND_VALUE).option(key, value).create()),
                        selectAll(plain).catalogOption(key, value),
                        selectAll(plain).set(key, value),
                        wrapped(plain, key, value));

        for (Query query : queries) {
            Throwable error = catchThrowable(() -> query.start(NATIVE));
            assertThat(error).as("query %d", queries.indexOf(query)).isNotNull();
            assertThat(messages(error)).contains(key).contains(words.split(" "));
        }
    }

    @ParameterizedTest(name = "{0} = {1}")
    @CsvSource({
        "chunk-size, 0b",
        "chunk-size, big",
        "max-prefetch-chunks, -1",
        "max-prefetch-chunks, 1.5",
        "prefetch-num, 0"
    })
    void aBadRemoteLogOptionIsNamed(String name, String value) {
        String key = "client.scanner.remote-log." + name;
        Query query = selectAll(table(ID_AND_VALUE).create().with(key, value));
        assertThat(messages(catchThrowable(() -> query.start(NATIVE))))
                .contains(key, value, "above zero");
    }

    @Test
    void theCatalogStillRejectsOtherUnknownOptions() {
        Query query = sql("SELECT 1").catalogOption("no.such.option", "1");

        assertThatThrownBy(() -> query.start(NATIVE)).hasStackTraceContaining("no.such.option");
    }

    @Test
    void aDataStreamCanTurnItOff() {
        TestTable table = table(ID_AND_VALUE).create();

        Job job = wrapped(table, MODE, "off").start(NATIVE).expect(table.write(numbered(0, 10)));

        assertThat(job.count("nativeRows")).isZero();
    }

    @Test
    void clientOptionsThatAffectReadsAreHonoured() {
        TestTable table = table(ID_AND_VALUE).buckets(2).create();
        List<Row> rows = table.writeInBatches(20, numbered(0, 400));
        String hinted =
                table.with(
                        "client.id", "reader-7",
                        "client.connect-timeout", "30s",
                        "client.request-timeout", "30s",
                        "client.scanner.log.check-crc", "false",
                        "client.scanner.log.max-poll-records", "7",
                        "client.scanner.log.fetch.max-bytes", "1kb",
                        "client.scanner.log.fetch.max-bytes-for-bucket", "1kb",
                        "client.scanner.log.fetch.min-bytes", "2b",
                        "client.writer.batch-size", "1mb");

        Job job = selectAll(hinted).startBoth().expect(rows).ours;

        // Unlimited, a fetch for each bucket would bring it all.
        Histogram fetches = job.metrics(Job.BYTES_PER_REQUEST, Histogram.class).get(0);
        job.await("fetches to be recorded", () -> fetches.getCount() > 0);
        assertThat(fetches.getStatistics().getMax()).isBetween(1L, 1500L);
    }

    private static Query wrapped(TestTable table, String key, String value) {
        return Query.stream(
                (env, side) ->
                        env.fromSource(
                                NativeFlussSource.wrap(
                                        table.source(new RowDataDeserializationSchema()).build(),
                                        Configuration.fromMap(Map.of(key, value))),
                                WatermarkStrategy.noWatermarks(),
                                "source"));
    }

    /** Less Flink's list of all table options, which would hold any key. */
    private static String messages(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .map(cause -> String.valueOf(cause.getMessage()))
                .filter(message -> !message.contains("Table options are"))
                .collect(joining("\n"));
    }

    @Test
    @EveryJar
    void aBadOptionIsNotStoredAndOneThatWasCanBeReset() {
        TestTable table = table(ID_AND_VALUE).option("scan.native.mdoe", "off").create();
        for (String statement :
                List.of(
                        "CREATE TABLE never (id BIGINT) WITH ('scan.native.memroy' = '1 gb')",
                        "ALTER TABLE " + table + " SET ('scan.native.mode' = 'always')")) {
            assertThat(
                            messages(
                                    catchThrowable(
                                            () -> sql("SELECT 1").after(statement).start(NATIVE))))
                    .containsPattern("Unknown option 'scan.native.memroy'|Invalid value 'always'");
        }
        assertThat(Wait.get(table.admin().listTables(Fluss.DATABASE))).doesNotContain("never");

        selectAll(table)
                .after("ALTER TABLE " + table + " RESET ('scan.native.mdoe')")
                .start(NATIVE)
                .expect(table.write(numbered(0, 10)))
                .assertNative();
    }
}
