package io.flussnative.flink.snapshot;

import static io.flussnative.flink.snapshot.RocksWriter.key;
import static io.flussnative.flink.snapshot.RocksWriter.smallFiles;
import static io.flussnative.flink.snapshot.RocksWriter.writeRandomly;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.cluster.Command;
import io.flussnative.flink.NativeFlussSource;
import io.flussnative.flink.NativeReadException;
import io.flussnative.flink.NativeReadRequiredException;
import io.flussnative.flink.testing.Diagnostics;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.Rows;
import io.flussnative.flink.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;
import org.apache.fluss.client.initializer.OffsetsInitializer;
import org.apache.fluss.flink.source.FlussSourceBuilder;
import org.apache.fluss.flink.source.deserializer.RowDataDeserializationSchema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ChecksumType;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.IndexType;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

/** Snapshots that FRocksDB writes here, with its own iterator as the referee. */
class RocksFilesIT extends IntegrationTest {
    private static final RowType DIGEST = Rows.type("total BIGINT, digest BIGINT");

    @TempDir private Path directory;
    private TestTable table;
    private SnapshotFiles snapshot;

    @BeforeEach
    void createATableWithASnapshot() {
        RocksDB.loadLibrary();
        table = table("payload BYTES").primaryKey("payload").create();
        table.write(Row.of((Object) new byte[1]));
        table.awaitSnapshot();
        snapshot = new SnapshotFiles(fluss(), table);
    }

    @Test
    void millionsOfKeysOnSeveralLevelsWithTombstones() throws Exception {
        try (Options options = smallFiles()) {
            options.setCompressionPerLevel(
                    List.of(
                            CompressionType.NO_COMPRESSION,
                            CompressionType.SNAPPY_COMPRESSION,
                            CompressionType.LZ4_COMPRESSION,
                            CompressionType.ZSTD_COMPRESSION));
            Row digest =
                    replaceSnapshot(
                            options,
                            (database, unlogged) -> {
                                writeRandomly(database, unlogged, 3_500_000);
                                assertThat(
                                                database.getLiveFilesMetaData().stream()
                                                        .map(LiveFileMetaData::level)
                                                        .distinct())
                                        .hasSizeGreaterThan(2);
                            });
            assertThat(digest.<Long>getFieldAs(0)).isGreaterThan(2_000_000);
            Job job = digestOf(digest, "4mb").start(NATIVE);
            AtomicLong peak = new AtomicLong();
            job.await(
                    "the last row",
                    () -> {
                        peak.accumulateAndGet(Diagnostics.bytesHeld(), Math::max);
                        return !job.rows().isEmpty();
                    });
            job.expect(List.of(digest)).assertNative();
            assertThat(peak.get()).isBetween(1L, 4L << 20);
        }
    }

    @ParameterizedTest(name = "format {0}, {1}, index restart interval {2}")
    @CsvSource({
        "5,NO_COMPRESSION,1",
        "5,SNAPPY_COMPRESSION,16",
        "4,LZ4_COMPRESSION,4",
        "3,ZSTD_COMPRESSION,4",
        "2,LZ4_COMPRESSION,1"
    })
    void eachKnownFormat(int version, CompressionType compression, int restartInterval)
            throws Exception {
        try (Options options = smallFiles();
                BloomFilter filter = new BloomFilter(10, version == 2)) {
            options.setCompressionType(compression)
                    .setTableFormatConfig(
                            new BlockBasedTableConfig()
                                    .setFormatVersion(version)
                                    .setIndexBlockRestartInterval(restartInterval)
                                    .setFilterPolicy(filter));
            Row digest =
                    replaceSnapshot(
                            options,
                            (database, unlogged) -> {
                                writeRandomly(database, unlogged, 20_000);
                                // An open view makes one file keep several versions of a key.
                                database.getSnapshot();
                                writeRandomly(database, unlogged, 20_000);
                            });
            digestOf(digest, "64mb").startBoth().expect(List.of(digest));
        }
    }

    /** Stock's own RocksDB cannot open these files. */
    @ParameterizedTest(name = "{0}")
    @ValueSource(
            strings = {
                "LZ4_COMPRESSION",
                "ZSTD_COMPRESSION",
                "NO_COMPRESSION",
                "SNAPPY_COMPRESSION 6 kCRC32c"
            })
    void theNewestRocksDb(String settings) throws Exception {
        String classes =
                Path.of(
                                RocksWriter.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .toURI())
                        .toString();
        ProcessBuilder writer =
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("newest.rocksdb.jar") + File.pathSeparator + classes,
                        RocksWriter.class.getName(),
                        directory.toString());
        writer.command().addAll(List.of(settings.split(" ")));
        Row digest =
                Row.of(
                        Stream.of(Command.run(writer).strip().split(" "))
                                .map(Long::valueOf)
                                .toArray());
        snapshot.replaceBy(directory.resolve("checkpoint"));

        digestOf(digest, "64mb").start(NATIVE).expect(List.of(digest)).assertNative();
    }

    @ParameterizedTest(name = "{0}")
    @ValueSource(
            strings = {"checksums of type 2", "index.type", "unknown flags", "Zlib", "range_del"})
    void anythingElseIsReadByStock(String reason) throws Exception {
        BlockBasedTableConfig format = new BlockBasedTableConfig();
        format.setChecksumType(
                reason.startsWith("checksums") ? ChecksumType.kxxHash : ChecksumType.kCRC32c);
        format.setIndexType(
                reason.equals("index.type")
                        ? IndexType.kTwoLevelIndexSearch
                        : IndexType.kBinarySearch);
        if (reason.equals("unknown flags")) {
            format.setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash);
        }
        try (Options options = smallFiles().setTableFormatConfig(format)) {
            options.setCompressionType(
                    reason.equals("Zlib")
                            ? CompressionType.ZLIB_COMPRESSION
                            : CompressionType.LZ4_COMPRESSION);
            Row digest =
                    replaceSnapshot(
                            options,
                            (database, unlogged) -> {
                                writeRandomly(database, unlogged, 1000);
                                if (reason.equals("range_del")) {
                                    database.deleteRange(unlogged, key(10), key(500));
                                }
                            });
            Query query = digestOf(digest, "64mb");
            Job job = query.start(NATIVE).expect(List.of(digest));
            assertThat(job.count("nativeRows")).isZero();
            assertThat(job.count("fallbackSplits")).isEqualTo(1);
            assertThat(Logs.containing("on stock code"))
                    .singleElement()
                    .asString()
                    .contains(reason, ".sst");
            assertThat(
                            query.set("scan.native.mode", "require")
                                    .start(NATIVE)
                                    .awaitFailure(NativeReadRequiredException.class))
                    .hasMessageContaining(reason);
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"missing,STORAGE", "changed,CORRUPT"})
    void aDamagedFileFailsWithItsPath(String damage, NativeReadException.Kind kind)
            throws IOException {
        Path file = snapshot.firstSst();
        byte[] bytes = Files.readAllBytes(file);
        bytes[5] ^= 1;
        Files.write(file, bytes);
        if (damage.equals("missing")) {
            Files.delete(file);
        }
        NativeReadException error =
                selectAll(table).start(NATIVE).awaitFailure(NativeReadException.class);
        assertThat(error.kind()).isEqualTo(kind);
        assertThat(error)
                .hasMessageContainingAll(
                        table.path().toString(), "bucket 0, snapshot", file.toString());
    }

    /** Returns the count and digest of the rows that RocksDB's iterator finds in the new files. */
    private Row replaceSnapshot(Options options, RocksWriter.Writes writes) throws Exception {
        Digest digest = new Digest(0);
        RocksWriter.checkpoint(directory, options, writes, digest::add);
        snapshot.replaceBy(directory.resolve("checkpoint"));
        return Row.of(digest.count, digest.hash);
    }

    private Query digestOf(Row expected, String memory) {
        FlussSourceBuilder<RowData> source =
                table.source(new RowDataDeserializationSchema())
                        .setStartingOffsets(OffsetsInitializer.full());
        Configuration options = Configuration.fromMap(Map.of("scan.native.memory", memory));
        return Query.stream(
                (env, side) -> {
                    options.addAll(Configuration.fromMap(env.getConfiguration().toMap()));
                    return env.fromSource(
                                    side == NATIVE
                                            ? NativeFlussSource.wrap(source.build(), options)
                                            : source.build(),
                                    WatermarkStrategy.noWatermarks(),
                                    "source")
                            .flatMap(new Digest(expected.<Long>getFieldAs(0)))
                            .returns(InternalTypeInfo.of(DIGEST));
                });
    }

    /** A hash of all payloads in their order. From the expected row on, each row emits it. */
    private static final class Digest implements FlatMapFunction<RowData, RowData> {
        private static final long serialVersionUID = 1L;

        private final long expected;
        private long count;
        private long hash;

        Digest(long expected) {
            this.expected = expected;
        }

        void add(byte[] payload) {
            count++;
            hash = RocksWriter.digested(hash, payload);
        }

        @Override
        public void flatMap(RowData row, Collector<RowData> out) {
            add(row.getBinary(0));
            if (count >= expected) {
                out.collect(GenericRowData.of(count, hash));
            }
        }
    }
}
