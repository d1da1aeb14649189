package io.flussnative.bench.data;

import io.flussnative.bench.BuildOutput;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Runs the generator and reads its events as rows of the event table. */
final class EventStream {
    private static final int BUFFER_BYTES = 1 << 16;

    private final DataInputStream in;
    private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES);
    private final LogicalTypeRoot[][] fieldsByEventType;

    private EventStream(Process generator) {
        in = new DataInputStream(new BufferedInputStream(generator.getInputStream(), BUFFER_BYTES));
        fieldsByEventType =
                Dataset.rowType(Events.COLUMNS).getChildren().stream()
                        .skip(1)
                        .map(kind -> roots(kind.getChildren()))
                        .toArray(LogicalTypeRoot[][]::new);
    }

    /** An endless stream; closing it ends the generator. */
    static Stream<RowData> open(int seed) {
        try {
            Process generator =
                    new ProcessBuilder(BuildOutput.generator().toString(), String.valueOf(seed))
                            .redirectError(ProcessBuilder.Redirect.INHERIT)
                            .start();
            return Stream.generate(new EventStream(generator)::next).onClose(generator::destroy);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start the event generator", e);
        }
    }

    private static LogicalTypeRoot[] roots(List<LogicalType> types) {
        return types.stream().map(LogicalType::getTypeRoot).toArray(LogicalTypeRoot[]::new);
    }

    private RowData next() {
        try {
            int eventType = in.readUnsignedByte();
            LogicalTypeRoot[] fields = fieldsByEventType[eventType];
            GenericRowData details = new GenericRowData(fields.length);
            for (int i = 0; i < fields.length; i++) {
                details.setField(i, read(fields[i]));
            }
            GenericRowData event = GenericRowData.of(eventType, null, null, null);
            event.setField(1 + eventType, details);
            return event;
        } catch (IOException e) {
            throw new UncheckedIOException("The event generator stopped", e);
        }
    }

    private Object read(LogicalTypeRoot type) throws IOException {
        if (type == LogicalTypeRoot.VARCHAR) {
            in.readFully(number.array(), 0, Short.BYTES);
            byte[] text = new byte[Short.toUnsignedInt(number.getShort(0))];
            in.readFully(text);
            return StringData.fromBytes(text);
        }
        long value = in.readLong();
        return type == LogicalTypeRoot.BIGINT ? value : TimestampData.fromEpochMillis(value);
    }
}
