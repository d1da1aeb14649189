package io.flussnative.flink.kernel;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.apache.fluss.shaded.arrow.org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.DateDayVector;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.FieldVector;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.TimeMilliVector;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.TimeStampVector;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.VarCharVector;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.complex.ListVector;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.complex.MapVector;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.complex.StructVector;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.fluss.shaded.arrow.org.apache.arrow.vector.types.pojo.ArrowType;

/** Reads an Arrow IPC stream with Arrow's Java library. */
final class ArrowStream {
    private ArrowStream() {}

    static List<Row> rows(byte[] stream) throws IOException {
        List<Row> rows = new ArrayList<>();
        try (RootAllocator memory = new RootAllocator();
                ArrowStreamReader reader =
                        new ArrowStreamReader(new ByteArrayInputStream(stream), memory)) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            while (reader.loadNextBatch()) {
                IntStream.range(0, batch.getRowCount())
                        .forEach(at -> rows.add(row(batch.getFieldVectors(), at)));
            }
        }
        return rows;
    }

    private static Row row(List<FieldVector> fields, int at) {
        return Row.of(fields.stream().map(field -> value(field, at)).toArray());
    }

    private static Object value(FieldVector vector, int at) {
        if (vector.isNull(at)) {
            return null;
        } else if (vector instanceof MapVector) {
            Map<Object, Object> map = new HashMap<>();
            items((ListVector) vector, at)
                    .map(Row.class::cast)
                    .forEach(entry -> map.put(entry.getField(0), entry.getField(1)));
            return map;
        } else if (vector instanceof ListVector) {
            return items((ListVector) vector, at).toArray();
        } else if (vector instanceof StructVector) {
            return row(vector.getChildrenFromFields(), at);
        } else if (vector instanceof TimeStampVector) {
            return timestamp((TimeStampVector) vector, at);
        } else if (vector instanceof DateDayVector) {
            return LocalDate.ofEpochDay(((DateDayVector) vector).get(at));
        } else if (vector instanceof TimeMilliVector) {
            return LocalTime.ofNanoOfDay(((TimeMilliVector) vector).get(at) * 1_000_000L);
        } else if (vector instanceof VarCharVector) {
            return new String(((VarCharVector) vector).get(at), StandardCharsets.UTF_8);
        }
        return vector.getObject(at);
    }

    private static Stream<Object> items(ListVector list, int at) {
        return IntStream.range(list.getElementStartIndex(at), list.getElementEndIndex(at))
                .mapToObj(item -> value(list.getDataVector(), item));
    }

    private static Object timestamp(TimeStampVector vector, int at) {
        ArrowType.Timestamp type = (ArrowType.Timestamp) vector.getField().getType();
        long perSecond = (long) Math.pow(1000, type.getUnit().ordinal());
        Instant instant =
                Instant.ofEpochSecond(
                        Math.floorDiv(vector.get(at), perSecond),
                        Math.floorMod(vector.get(at), perSecond) * (1_000_000_000 / perSecond));
        return type.getTimezone() == null
                ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
                : instant;
    }
}
