package io.flussnative.flink.sink;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.zip.CRC32C;
import javax.annotation.Nullable;

/** The start of a log batch whose rows are all appended: version 0, or 1 if it has statistics. */
final class BatchHeader {
    private static final int BYTES = 48;
    private static final int BYTES_BEFORE_THE_LENGTH_COUNTS = 12;
    private static final int CRC_POSITION = 21;
    private static final byte APPEND_ONLY = 1;

    private final short schemaId;
    private final int rows;
    @Nullable private final byte[] statistics;

    BatchHeader(int schemaId, int rows, @Nullable byte[] statistics) {
        this.schemaId = (short) schemaId;
        this.rows = rows;
        this.statistics = statistics;
    }

    int size() {
        return statistics == null ? BYTES : BYTES + Integer.BYTES + statistics.length;
    }

    /**
     * The server fills in the first offset and the commit time, which the checksum does not cover.
     */
    byte[] bytes(long writerId, int sequence, List<ByteBuffer> payload) {
        int total = size() + payload.stream().mapToInt(ByteBuffer::remaining).sum();
        ByteBuffer header = ByteBuffer.allocate(size()).order(ByteOrder.LITTLE_ENDIAN);
        header.putLong(0).putInt(total - BYTES_BEFORE_THE_LENGTH_COUNTS);
        header.put((byte) (statistics == null ? 0 : 1)).putLong(0).putInt(0);
        int checked = header.position();
        header.putShort(schemaId).put(APPEND_ONLY).putInt(rows - 1);
        header.putLong(writerId).putInt(sequence).putInt(rows);
        if (statistics != null) {
            header.putInt(statistics.length).put(statistics);
        }
        CRC32C crc = new CRC32C();
        crc.update(header.array(), checked, size() - checked);
        payload.forEach(it -> crc.update(it.duplicate()));
        return header.putInt(CRC_POSITION, (int) crc.getValue()).array();
    }
}
