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
    /** Larger batches would compress no better, and would only hold more of the buffer. */
    private static final double LEAST_RATIO = 0.25;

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

    /** The bytes of rows that are likely to make a batch of 'client.writer.batch-size'. */
    long rowBytesOfAFullBatch() {
        return Math.min(mostRowBytes(), (long) (batchSize * MARGIN / ratio));
    }

    int estimatedSizeOf(long rowBytes) {
        return (int) (rowBytes * ratio);
    }

    void learn(long rowBytes, int size) {
        if (rowBytes >= LEAST_BYTES_FOR_A_RATIO) {
            ratio = Math.max(LEAST_RATIO, (double) size / rowBytes);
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
