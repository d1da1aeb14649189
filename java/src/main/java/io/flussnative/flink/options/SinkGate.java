package io.flussnative.flink.options;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.types.RowType;

/** Lets a sink be native only if the table and every option that shapes a batch are known. */
@Internal
public final class SinkGate {
    /** The encoder recurses on the stack of stock's sender, which a user may have made small. */
    private static final int MAX_NESTING = 16;

    private static final List<String> SHAPING_PREFIXES =
            List.of("client.writer.", "table.log.arrow.", "table.statistics.");
    private static final Set<String> KNOWN =
            Set.of(
                    "client.writer.acks",
                    "client.writer.batch-size",
                    "client.writer.batch-timeout",
                    "client.writer.bucket.no-key-assigner",
                    "client.writer.buffer.memory-size",
                    "client.writer.buffer.page-size",
                    "client.writer.buffer.per-request-memory-size",
                    "client.writer.buffer.wait-timeout",
                    "client.writer.dynamic-batch-size.enabled",
                    "client.writer.dynamic-create-partition.enabled",
                    "client.writer.enable-idempotence",
                    "client.writer.kv-backpressure.max-throttle",
                    "client.writer.max-inflight-requests-per-bucket",
                    "client.writer.request-max-size",
                    "client.writer.retries",
                    "table.log.arrow.compression.type",
                    "table.log.arrow.compression.zstd.level",
                    "table.statistics.columns");
    private static final String HISTORICAL_PARTITION =
            "table.datalake.historical-partition.enabled";

    private SinkGate() {}

    /** The {@code options} are those of the table and of the client. */
    public static void check(RowType columns, boolean hasPrimaryKey, Map<String, String> options)
            throws Fallback {
        if (hasPrimaryKey) {
            throw new Fallback("the table has a primary key");
        }
        String format = options.getOrDefault("table.log.format", "ARROW");
        if (!format.equalsIgnoreCase("ARROW")) {
            throw new Fallback("the table's log format is " + format);
        }
        if (Boolean.parseBoolean(options.get(HISTORICAL_PARTITION))) {
            throw new Fallback("'" + HISTORICAL_PARTITION + "' is on");
        }
        for (String key : new TreeSet<>(options.keySet())) {
            if (SHAPING_PREFIXES.stream().anyMatch(key::startsWith) && !KNOWN.contains(key)) {
                throw new Fallback("the native sink does not know the option '" + key + "'");
            }
        }
        TypeGate.check(columns, MAX_NESTING);
    }
}
