package io.flussnative.bench.data;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.rpc.gateway.TabletServerGateway;
import org.apache.fluss.rpc.messages.FetchLogRequest;
import org.apache.fluss.rpc.messages.PbFetchLogRespForBucket;
import org.apache.fluss.shaded.arrow.org.apache.arrow.flatbuf.Buffer;
import org.apache.fluss.shaded.arrow.org.apache.arrow.flatbuf.Message;
import org.apache.fluss.shaded.arrow.org.apache.arrow.flatbuf.RecordBatch;

/** The first batches of a table as the server stores them, for timing ZSTD alone. */
public final class StoredBatches {
    private static final int SAMPLE_BYTES = 16 << 20;
    private static final int PASSES = 5;

    // Positions in a version 0 batch header.
    private static final int LENGTH_AT = 8;
    private static final int MAGIC_AT = 12;
    private static final int ATTRIBUTES_AT = 27;
    private static final int ROW_COUNT_AT = 44;
    private static final int HEADER_BYTES = 48;
    private static final int APPEND_ONLY = 1;

    /** The field, such as {@code bid.price}, that each buffer of a batch belongs to. */
    private final List<String> bufferFields = new ArrayList<>();

    private final List<Frame> frames = new ArrayList<>();
    private final ByteBuffer log;
    private long rows;
    private long batches;

    private StoredBatches(byte[] bytes, RowType type) {
        type.getFields().forEach(field -> listBuffers(field.getName(), field.getType()));
        log = ByteBuffer.allocateDirect(bytes.length).order(ByteOrder.LITTLE_ENDIAN).put(bytes);
        int at = 0;
        while (at + HEADER_BYTES <= bytes.length) {
            int end = at + MAGIC_AT + log.getInt(at + LENGTH_AT);
            if (end > bytes.length) {
                break;
            }
            addBatch(at);
            at = end;
        }
    }

    static StoredBatches fetch(TabletServerGateway leader, long tableId, RowType type)
            throws Exception {
        FetchLogRequest request =
                new FetchLogRequest().setFollowerServerId(-1).setMaxBytes(SAMPLE_BYTES);
        request.addTablesReq()
                .setTableId(tableId)
                .setProjectionPushdownEnabled(false)
                .addBucketsReq()
                .setBucketId(0)
                .setFetchOffset(0)
                .setMaxFetchBytes(SAMPLE_BYTES);
        PbFetchLogRespForBucket reply =
                leader.fetchLog(request).get().getTablesRespAt(0).getBucketsRespAt(0);
        if (!reply.hasRecords() || reply.getRecordsSize() == 0) {
            throw new IllegalStateException("Bucket 0 has no local log to sample");
        }
        return new StoredBatches(reply.getRecords(), type);
    }

    public double rowsPerBatch() {
        return (double) rows / batches;
    }

    /** The CPU per row, in the best of a few passes, to decompress the chosen fields. */
    public double decompressionNanosPerRow(Predicate<String> fields) {
        List<Frame> chosen =
                frames.stream().filter(f -> fields.test(f.field)).collect(Collectors.toList());
        int largest = chosen.stream().mapToInt(frame -> frame.plainLength).max().orElse(0);
        ByteBuffer plain = ByteBuffer.allocateDirect(largest);
        ThreadMXBean cpu = ManagementFactory.getThreadMXBean();
        long best = Long.MAX_VALUE;
        try (ZstdDecompressCtx zstd = new ZstdDecompressCtx()) {
            for (int pass = 0; pass < PASSES; pass++) {
                long start = cpu.getCurrentThreadCpuTime();
                for (Frame frame : chosen) {
                    zstd.decompressDirectByteBuffer(
                            plain, 0, frame.plainLength, log, frame.start, frame.length);
                }
                best = Math.min(best, cpu.getCurrentThreadCpuTime() - start);
            }
        }
        return (double) best / rows;
    }

    private void listBuffers(String path, LogicalType type) {
        if (type instanceof RowType) {
            bufferFields.add(path);
            for (RowType.RowField field : ((RowType) type).getFields()) {
                listBuffers(path + "." + field.getName(), field.getType());
            }
        } else {
            // Validity and values, and between them the offsets of a string.
            int buffers = type.is(LogicalTypeRoot.VARCHAR) ? 3 : 2;
            bufferFields.addAll(Collections.nCopies(buffers, path));
        }
    }

    private void addBatch(int at) {
        if (log.get(at + MAGIC_AT) != 0) {
            throw new IllegalStateException(
                    "Cannot sample batch version " + log.get(at + MAGIC_AT));
        }
        int count = log.getInt(at + ROW_COUNT_AT);
        if (count == 0) {
            return;
        }
        rows += count;
        batches++;
        boolean appendOnly = (log.get(at + ATTRIBUTES_AT) & APPEND_ONLY) != 0;
        // After the change types come Arrow's marker, the metadata's length and the metadata.
        int metadataAt = at + HEADER_BYTES + (appendOnly ? 0 : count) + 2 * Integer.BYTES;
        int bodyAt = metadataAt + log.getInt(metadataAt - Integer.BYTES);
        Message message = Message.getRootAsMessage(log.duplicate().position(metadataAt));
        RecordBatch batch = (RecordBatch) message.header(new RecordBatch());
        if (batch.buffersLength() != bufferFields.size()) {
            throw new IllegalStateException(
                    "Expected the buffers " + bufferFields + ", got " + batch.buffersLength());
        }
        for (int i = 0; i < bufferFields.size(); i++) {
            Buffer buffer = batch.buffers(i);
            int start = bodyAt + (int) buffer.offset();
            // A buffer starts with its plain length, or with -1 if it was left uncompressed.
            if (buffer.length() > Long.BYTES && log.getLong(start) > 0) {
                frames.add(new Frame(bufferFields.get(i), start, (int) buffer.length()));
            }
        }
    }

    private final class Frame {
        final String field;
        final int plainLength;
        final int start;
        final int length;

        Frame(String field, int bufferStart, int bufferLength) {
            this.field = field;
            plainLength = (int) log.getLong(bufferStart);
            start = bufferStart + Long.BYTES;
            length = bufferLength - Long.BYTES;
        }
    }
}
