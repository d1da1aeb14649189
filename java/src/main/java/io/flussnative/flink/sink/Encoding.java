package io.flussnative.flink.sink;

import io.flussnative.flink.jni.NativeEncoder;
import io.flussnative.flink.stock.sink.StockWriter;
import java.util.function.Consumer;
import org.apache.fluss.client.write.PartitionQueues;
import org.apache.fluss.config.ConfigOptions;

/**
 * What the batches of one writer share. The task thread fills them, and stock's sender encodes
 * them.
 */
final class Encoding {
    /** The next batch may compress a little worse than the last. */
    private static final double MARGIN = 0.96;

    /** In a smaller batch, Arrow's metadata would distort the ratio. */
    private static final int LEAST_BYTES_FOR_A_RATIO = 64 << 10;

    private static final int BATCHES_IN_THE_BUFFER = 4;

    final StockWriter stock;
    final NativeEncoder encoder;

    /** It hears of each batch that has failed, on any thread. */
    final Consumer<Exception> onFailure;

    private final long batchSize;

    /** The size of the last batch over that of its rows. */
    private volatile double ratio = 1;

    Encoding(StockWriter stock, Consumer<Exception> onFailure) {
        this.stock = stock;
        this.onFailure = onFailure;
        batchSize = stock.config.get(ConfigOptions.CLIENT_WRITER_BATCH_SIZE).getBytes();
        encoder =
                new NativeEncoder(
                        stock.table.getRowType(),
                        stock.planned.getFieldCount(),
                        stock.table.getTableConfig().getArrowCompressionInfo());
    }

    /** No batch takes more bytes of rows than this. */
    long mostRowBytes() {
        return Math.min(stock.pool.totalSize() / BATCHES_IN_THE_BUFFER, Integer.MAX_VALUE / 2);
    }

    /**
     * Neither the rows nor the batch that they make should exceed 'client.writer.batch-size'. More
     * rows would compress no better, and would fall out of the processor's cache.
     */
    long rowBytesOfAFullBatch() {
        return Math.min(mostRowBytes(), (long) (batchSize * MARGIN / Math.max(1, ratio)));
    }

    int estimatedSizeOf(long rowBytes) {
        return (int) (rowBytes * ratio);
    }

    void learn(long rowBytes, int size) {
        if (rowBytes >= LEAST_BYTES_FOR_A_RATIO) {
            ratio = (double) size / rowBytes;
        }
    }

    /**
     * After an exception the sender forgets the batches that it had taken, and a flush would wait
     * for them.
     */
    void failAll(Exception reason) {
        onFailure.accept(reason);
        encoder.close();
        PartitionQueues.abortAll(stock, reason);
    }
}
