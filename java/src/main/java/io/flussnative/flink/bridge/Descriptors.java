package io.flussnative.flink.bridge;

import io.flussnative.flink.adapter.StockScan;
import io.flussnative.flink.adapter.StockVersion;
import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.lake.LakeScan;
import io.flussnative.flink.options.ClientOptionGate;
import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.options.NativeOptions;
import io.flussnative.flink.options.RemoteLogOptions;
import io.flussnative.flink.options.SaslLogin;
import io.flussnative.flink.options.StorageSettings;
import io.flussnative.flink.plan.PlannedScan;
import io.flussnative.flink.row.FieldPaths;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.client.utils.ClientUtils;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.flink.source.split.HybridSnapshotLogSplit;
import org.apache.fluss.flink.source.split.LogSplit;
import org.apache.fluss.flink.source.split.SourceSplitBase;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.JsonFactory;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.JsonGenerator;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;
import org.apache.fluss.utils.json.DataTypeJsonSerde;

/** Writes the JSON that tells the native reader what to read. Its other end is {@code spec.rs}. */
@Internal
public final class Descriptors {
    private static final int VERSION = 1;
    private static final JsonFactory JSON = new JsonFactory();

    private Descriptors() {}

    /** The result holds credentials, and must not be logged or stored. */
    public static byte[] scan(
            StockScan<?> scan, NativeOptions options, PlannedScan plan, LakeScan lake)
            throws Fallback {
        Optional<SaslLogin> login = SaslLogin.of(scan.config);
        Optional<Integer> readPreference = ClientOptionGate.readPreference(scan.config);
        return descriptor(
                json -> {
                    json.writeObjectFieldStart("table");
                    json.writeStringField("database", scan.table.getDatabaseName());
                    json.writeStringField("name", scan.table.getTableName());
                    json.writeEndObject();
                    writeOutput(json, scan.rowType, plan);
                    writeBytes(json, "batch_filter", scan.version.batchFilter().orElse(null));
                    json.writeNumberField("memory", options.memoryBytes());
                    json.writeObjectFieldStart("tail");
                    json.writeNumberField("max_bytes", options.maxTailBytes());
                    json.writeStringField(
                            "spill_directory",
                            scan.config.get(ConfigOptions.CLIENT_SCANNER_IO_TMP_DIR));
                    json.writeEndObject();
                    writeClientOptions(json, scan.config, login.orElse(null));
                    writeLogOptions(json, scan.config, readPreference.orElse(null));
                    writeRemoteLogOptions(json, new RemoteLogOptions(scan.config));
                    writeStorageOptions(json, scan.config);
                    json.writeObjectFieldStart("lake");
                    lake.writeOptions(json);
                    json.writeEndObject();
                });
    }

    public static byte[] logSplit(LogSplit split) throws Fallback {
        return split(
                "log",
                split,
                json -> {
                    json.writeNumberField("start", split.getStartingOffset());
                    json.writeObjectField("stop", split.getStoppingOffset().orElse(null));
                });
    }

    /** With a {@code tailEnd}, the log up to that offset is merged into the snapshot. */
    public static byte[] snapshotSplit(HybridSnapshotLogSplit split, Optional<Long> tailEnd)
            throws Fallback {
        return split(
                "snapshot",
                split,
                json -> {
                    json.writeObjectField(
                            "snapshot_id",
                            split.getSnapshotId() < 0 ? null : split.getSnapshotId());
                    json.writeNumberField("skip", split.recordsToSkip());
                    if (tailEnd.isPresent()) {
                        writeRange(json, "tail", split.getLogStartingOffset(), tailEnd.get());
                    }
                });
    }

    public static byte[] split(String kind, SourceSplitBase split, Fields rest) throws Fallback {
        return descriptor(
                json -> {
                    json.writeStringField("kind", kind);
                    writeBucket(json, split.getTableBucket());
                    rest.write(json);
                });
    }

    public static void writeRange(JsonGenerator json, String name, long start, long end)
            throws IOException {
        json.writeObjectFieldStart(name);
        json.writeNumberField("start", start);
        json.writeNumberField("end", end);
        json.writeEndObject();
    }

    public static void writeMap(JsonGenerator json, String name, Map<String, String> map)
            throws IOException {
        json.writeObjectFieldStart(name);
        for (Map.Entry<String, String> entry : map.entrySet()) {
            json.writeStringField(entry.getKey(), entry.getValue());
        }
        json.writeEndObject();
    }

    private static void writeOutput(JsonGenerator json, RowType columns, PlannedScan plan)
            throws IOException {
        if (plan.nested == null) {
            writeColumns(json, columns);
        } else {
            List<List<String>> paths = plan.nested.namedPaths();
            writeColumns(json, FieldPaths.pruned(columns, paths));
            json.writeArrayFieldStart("flattened");
            for (List<String> path : paths) {
                json.writeArray(path.toArray(new String[0]), 0, path.size());
            }
            json.writeEndArray();
        }
        if (!plan.filter.is(Condition.TRUE)) {
            json.writeObjectFieldStart("thinning");
            json.writeFieldName("predicate");
            json.writeRawValue(plan.filter.toJson());
            json.writeStringField("event_time", plan.eventTime);
            json.writeEndObject();
        }
    }

    private static void writeColumns(JsonGenerator json, RowType rowType) throws IOException {
        json.writeArrayFieldStart("columns");
        for (DataField column : rowType.getFields()) {
            json.writeStartObject();
            json.writeStringField("name", column.getName());
            json.writeFieldName("type");
            DataTypeJsonSerde.INSTANCE.serialize(column.getType(), json);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void writeClientOptions(
            JsonGenerator json, Configuration config, @Nullable SaslLogin login)
            throws IOException {
        json.writeObjectFieldStart("client");
        json.writeArrayFieldStart("bootstrap_servers");
        for (String address : config.get(ConfigOptions.BOOTSTRAP_SERVERS)) {
            if (!address.isBlank()) {
                json.writeStartObject();
                json.writeStringField("host", ClientUtils.getHost(address.trim()));
                json.writeObjectField("port", ClientUtils.getPort(address.trim()));
                json.writeEndObject();
            }
        }
        json.writeEndArray();
        json.writeBooleanField("assumes_one_bucket_count", StockVersion.ASSUMES_ONE_BUCKET_COUNT);
        json.writeNumberField(
                "connect_timeout_ms", config.get(ConfigOptions.CLIENT_CONNECT_TIMEOUT).toMillis());
        json.writeNumberField(
                "request_timeout_ms", config.get(ConfigOptions.CLIENT_REQUEST_TIMEOUT).toMillis());
        if (login != null) {
            json.writeObjectFieldStart("sasl_plain");
            json.writeStringField("username", login.username);
            json.writeStringField("password", login.password);
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private static void writeLogOptions(
            JsonGenerator json, Configuration config, @Nullable Integer readPreference)
            throws IOException {
        json.writeObjectFieldStart("log");
        json.writeBooleanField("check_crc", config.get(ConfigOptions.CLIENT_SCANNER_LOG_CHECK_CRC));
        // Stock's default of 500 suits its row objects; our batches are bounded in bytes.
        json.writeObjectField(
                "max_poll_records",
                config.getOptional(ConfigOptions.CLIENT_SCANNER_LOG_MAX_POLL_RECORDS).orElse(null));
        writeSize(
                json,
                "fetch_max_bytes",
                config.get(ConfigOptions.CLIENT_SCANNER_LOG_FETCH_MAX_BYTES).getBytes());
        writeSize(
                json,
                "fetch_max_bytes_for_bucket",
                config.get(ConfigOptions.CLIENT_SCANNER_LOG_FETCH_MAX_BYTES_FOR_BUCKET).getBytes());
        writeSize(
                json,
                "fetch_min_bytes",
                config.get(ConfigOptions.CLIENT_SCANNER_LOG_FETCH_MIN_BYTES).getBytes());
        json.writeNumberField(
                "fetch_wait_max_ms",
                config.get(ConfigOptions.CLIENT_SCANNER_LOG_FETCH_WAIT_MAX_TIME).toMillis());
        json.writeObjectField("read_preference", readPreference);
        json.writeEndObject();
    }

    private static void writeRemoteLogOptions(JsonGenerator json, RemoteLogOptions options)
            throws IOException {
        json.writeObjectFieldStart("remote_log");
        writeSize(json, "chunk_size", options.chunkBytes);
        json.writeNumberField("max_prefetch_chunks", options.maxPrefetchChunks);
        json.writeNumberField("max_segments", options.maxSegments);
        json.writeEndObject();
    }

    private static void writeStorageOptions(JsonGenerator json, Configuration config)
            throws IOException {
        json.writeObjectFieldStart("storage");
        writeMap(json, "settings", StorageSettings.of(config));
        json.writeObjectField("jvm_only_setting", StorageSettings.jvmOnly().orElse(null));
        json.writeNumberField(
                "token_renewal_ratio",
                config.get(ConfigOptions.FILESYSTEM_SECURITY_TOKEN_RENEWAL_TIME_RATIO));
        json.writeEndObject();
    }

    private static void writeBucket(JsonGenerator json, TableBucket bucket) throws IOException {
        json.writeObjectFieldStart("bucket");
        json.writeNumberField("table_id", bucket.getTableId());
        json.writeObjectField("partition_id", bucket.getPartitionId());
        json.writeNumberField("id", bucket.getBucket());
        json.writeEndObject();
    }

    /** The protocol's sizes have 32 bits. */
    private static void writeSize(JsonGenerator json, String name, long bytes) throws IOException {
        json.writeNumberField(name, Math.min(bytes, Integer.MAX_VALUE));
    }

    private static void writeBytes(JsonGenerator json, String name, @Nullable byte[] bytes)
            throws IOException {
        if (bytes != null) {
            json.writeArrayFieldStart(name);
            for (byte value : bytes) {
                json.writeNumber(Byte.toUnsignedInt(value));
            }
            json.writeEndArray();
        }
    }

    private static byte[] descriptor(Fields fields) throws Fallback {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            fields.write(json);
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Writes fields into an open object. */
    public interface Fields {
        void write(JsonGenerator json) throws IOException, Fallback;
    }
}
