package io.flussnative.flink.snapshot;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Checkpoint;
import org.rocksdb.ChecksumType;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** Writes snapshots of a table of one BYTES column. As a program, it does so with any RocksDB. */
public final class RocksWriter {
    /** Schema 1, and no null in a COMPACTED row. */
    private static final byte[] VALUE_HEADER = {1, 0, 0};

    interface Writes {
        void to(RocksDB database, WriteOptions unlogged) throws RocksDBException;
    }

    private RocksWriter() {}

    /**
     * Takes a folder, a compression, and perhaps a format and a checksum in place of RocksDB's
     * defaults. It prints the count and digest of the rows.
     */
    public static void main(String[] args) throws Exception {
        RocksDB.loadLibrary();
        BlockBasedTableConfig format =
                new BlockBasedTableConfig().setFilterPolicy(new BloomFilter(10));
        if (args.length > 2) {
            format.setFormatVersion(Integer.parseInt(args[2]))
                    .setChecksumType(ChecksumType.valueOf(args[3]));
        }
        Options options = smallFiles().setTableFormatConfig(format);
        options.setCompressionType(CompressionType.valueOf(args[1]));
        long[] digest = new long[2];
        checkpoint(
                Path.of(args[0]),
                options,
                (database, unlogged) -> writeRandomly(database, unlogged, 400_000),
                payload -> {
                    digest[0]++;
                    digest[1] = digested(digest[1], payload);
                });
        System.out.println(digest[0] + " " + digest[1]);
    }

    static long digested(long digest, byte[] payload) {
        return digest * 0x9e3779b97f4a7c15L + Arrays.hashCode(payload);
    }

    /** Makes the folder "checkpoint", and gives the rows that RocksDB's iterator finds in it. */
    static void checkpoint(Path directory, Options options, Writes writes, Consumer<byte[]> rows)
            throws RocksDBException {
        String checkpoint = directory.resolve("checkpoint").toString();
        try (RocksDB database = RocksDB.open(options, directory.resolve("db").toString());
                WriteOptions unlogged = new WriteOptions();
                Checkpoint checkpoints = Checkpoint.create(database)) {
            unlogged.setDisableWAL(true);
            writes.to(database, unlogged);
            checkpoints.createCheckpoint(checkpoint);
        }
        try (RocksDB database = RocksDB.openReadOnly(options, checkpoint);
                RocksIterator found = database.newIterator()) {
            for (found.seekToFirst(); found.isValid(); found.next()) {
                byte[] value = found.value();
                rows.accept(Arrays.copyOfRange(value, VALUE_HEADER.length + 1, value.length));
            }
        }
    }

    static Options smallFiles() {
        Options options = new Options();
        return options.setCreateIfMissing(true)
                .setWriteBufferSize(8 << 20)
                .setTargetFileSizeBase(2 << 20)
                .setMaxBytesForLevelBase(8 << 20)
                .setMaxBytesForLevelMultiplier(3);
    }

    static void writeRandomly(RocksDB database, WriteOptions unlogged, int count)
            throws RocksDBException {
        Random random = new Random(database.getLatestSequenceNumber());
        for (int i = 0; i < count; i++) {
            // Mostly new keys in order, which RocksDB takes quickly, and some changes to old ones.
            boolean old = random.nextInt(5) == 0;
            byte[] key = key(old ? random.nextInt(i + 1) : i);
            if (old && random.nextBoolean()) {
                database.delete(unlogged, key);
            } else {
                int length = 4 + random.nextInt(30);
                ByteBuffer value = ByteBuffer.allocate(VALUE_HEADER.length + 1 + length);
                database.put(
                        unlogged,
                        key,
                        value.put(VALUE_HEADER)
                                .put((byte) length)
                                .putInt(random.nextInt())
                                .array());
            }
        }
    }

    static byte[] key(int number) {
        return ByteBuffer.allocate(Integer.BYTES + number % 3).putInt(number).array();
    }
}
