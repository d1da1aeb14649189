package io.flussnative.flink.lake;

import io.flussnative.flink.adapter.StockFields;
import io.flussnative.flink.bridge.Descriptors;
import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.options.Fallback;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.lake.source.LakeSplit;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.JsonGenerator;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types;

/** Iceberg's tasks name all that a read needs, so its catalog is never asked. */
final class IcebergFormat implements LakeFormat {
    private final Configuration catalog;
    private final IcebergFilter filter;

    IcebergFormat(Object lakeSource, RowType columnsRead) throws Fallback {
        catalog = StockFields.read(lakeSource, "icebergConfig", Configuration.class);
        filter =
                new IcebergFilter(
                        StockFields.read(lakeSource, "filter", Expression.class), columnsRead);
    }

    @Override
    public Map<String, String> catalogOptions() {
        return catalog.toMap();
    }

    @Override
    public Optional<Condition> filter() {
        return filter.condition;
    }

    @Override
    public boolean filtersAsStock(List<LakeSplit> splits) throws Fallback {
        for (FileScanTask task : tasks(splits)) {
            if (filter.columnsBelowABound.stream().anyMatch(column -> mayHoldNull(task, column))) {
                return false;
            }
        }
        return true;
    }

    /** Files with deletes keep their order, in which each needs the deletes of the one before. */
    static List<LakeSplit> oldestFirst(List<LakeSplit> splits) throws Fallback {
        List<FileScanTask> tasks = tasks(splits);
        if (tasks.stream().anyMatch(it -> !it.deletes().isEmpty())) {
            return splits;
        }
        return IntStream.range(0, splits.size())
                .boxed()
                .sorted(
                        Comparator.comparing(
                                at ->
                                        Objects.requireNonNullElse(
                                                tasks.get(at).file().dataSequenceNumber(), 0L)))
                .map(splits::get)
                .collect(Collectors.toList());
    }

    private static boolean mayHoldNull(FileScanTask task, String column) {
        Types.NestedField field = task.schema().findField(column);
        Map<Integer, Long> counts = task.file().nullValueCounts();
        return field == null
                || (field.isOptional()
                        && (counts == null || counts.getOrDefault(field.fieldId(), 1L) != 0));
    }

    @Override
    public void writeParts(JsonGenerator json, List<LakeSplit> splits)
            throws IOException, Fallback {
        List<FileScanTask> tasks = tasks(splits);
        json.writeObjectFieldStart("iceberg");
        // The tasks of one plan share their schema.
        json.writeStringField(
                "schema", tasks.isEmpty() ? "" : SchemaParser.toJson(tasks.get(0).schema()));
        json.writeArrayFieldStart("files");
        for (FileScanTask task : tasks) {
            writeTask(json, task);
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void writeTask(JsonGenerator json, FileScanTask task)
            throws IOException, Fallback {
        json.writeStartObject();
        writeFile(json, task.file());
        json.writeNumberField("start", task.start());
        json.writeNumberField("length", task.length());
        json.writeArrayFieldStart("partition");
        json.writeString(PartitionSpecParser.toJson(task.spec()));
        json.writeString(SingleValueParser.toJson(task.spec().partitionType(), task.partition()));
        json.writeEndArray();
        json.writeArrayFieldStart("deletes");
        for (DeleteFile deletes : task.deletes()) {
            writeDeletes(json, deletes);
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void writeDeletes(JsonGenerator json, DeleteFile deletes)
            throws IOException, Fallback {
        json.writeStartObject();
        writeFile(json, deletes);
        json.writeArrayFieldStart("equality_ids");
        if (deletes.content() == FileContent.EQUALITY_DELETES) {
            for (int id : deletes.equalityFieldIds()) {
                json.writeNumber(id);
            }
        }
        json.writeEndArray();
        if (deletes.format() == FileFormat.PUFFIN) {
            long start = deletes.contentOffset();
            Descriptors.writeRange(json, "vector", start, start + deletes.contentSizeInBytes());
        }
        json.writeEndObject();
    }

    private static void writeFile(JsonGenerator json, ContentFile<?> file)
            throws IOException, Fallback {
        if (file.keyMetadata() != null) {
            throw new Fallback("Iceberg's encrypted files are not read natively");
        }
        json.writeStringField("path", file.location());
        json.writeStringField("format", file.format().name().toLowerCase(Locale.ROOT));
        json.writeNumberField("size", file.fileSizeInBytes());
        json.writeNumberField("rows", file.recordCount());
    }

    private static List<FileScanTask> tasks(List<LakeSplit> splits) throws Fallback {
        List<FileScanTask> tasks = new ArrayList<>();
        for (LakeSplit split : splits) {
            tasks.add(StockFields.read(split, "fileScanTask", FileScanTask.class));
        }
        return tasks;
    }
}
