package io.flussnative.bench.worker;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** Binary rows on their way from the benchmark to the free source. */
public final class RowFile {
    private RowFile() {}

    /** Closes the stream. */
    public static void write(Path file, RowType type, Stream<RowData> rows) throws IOException {
        RowDataSerializer serializer = new RowDataSerializer(type);
        try (rows;
                DataOutputStream out =
                        new DataOutputStream(
                                new BufferedOutputStream(Files.newOutputStream(file)))) {
            for (Iterator<RowData> each = rows.iterator(); each.hasNext(); ) {
                BinaryRowData row = serializer.toBinaryRow(each.next());
                out.writeInt(row.getSizeInBytes());
                out.write(
                        BinarySegmentUtils.copyToBytes(
                                row.getSegments(), row.getOffset(), row.getSizeInBytes()));
            }
        }
    }

    static RowData[] read(Path file, int arity) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        MemorySegment[] segments = {MemorySegmentFactory.wrap(bytes.array())};
        List<RowData> rows = new ArrayList<>();
        while (bytes.hasRemaining()) {
            int size = bytes.getInt();
            BinaryRowData row = new BinaryRowData(arity);
            row.pointTo(segments, bytes.position(), size);
            rows.add(row);
            bytes.position(bytes.position() + size);
        }
        return rows.toArray(RowData[]::new);
    }
}
