package io.flussnative.flink.options;

import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.config.MemorySize;

/** The {@code client.scanner.remote-log.*} options: how far to read ahead in remote storage. */
@Internal
public final class RemoteLogOptions {
    static final String CHUNK_SIZE = "client.scanner.remote-log.chunk-size";
    static final String MAX_PREFETCH_CHUNKS = "client.scanner.remote-log.max-prefetch-chunks";
    static final String PREFETCH_NUM = "client.scanner.remote-log.prefetch-num";

    public final long chunkBytes;
    public final long maxPrefetchChunks;
    public final long maxSegments;

    public RemoteLogOptions(Configuration config) {
        Map<String, String> options = config.toMap();
        chunkBytes = positive(options, CHUNK_SIZE, "8 mb", MemorySize::parseBytes);
        maxPrefetchChunks = positive(options, MAX_PREFETCH_CHUNKS, "5", Integer::parseInt);
        maxSegments = positive(options, PREFETCH_NUM, "4", Integer::parseInt);
    }

    private static long positive(
            Map<String, String> options,
            String key,
            String example,
            ToLongFunction<String> parser) {
        String value = options.getOrDefault(key, example);
        try {
            long parsed = parser.applyAsLong(value.trim());
            if (parsed > 0) {
                return parsed;
            }
        } catch (IllegalArgumentException notANumber) {
            // Reported below, like any other bad value.
        }
        throw NativeOptions.invalid(
                key, value, "Valid values are above zero, such as '" + example + "'");
    }
}
