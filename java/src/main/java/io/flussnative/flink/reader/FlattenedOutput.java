package io.flussnative.flink.reader;

import io.flussnative.flink.row.NestedProjection;
import javax.annotation.Nullable;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;

/** Applies a nested projection to the rows that stock code emits. */
final class FlattenedOutput<T> implements ReaderOutput<T> {
    private final SourceOutput<T> output;
    private final NestedProjection projection;

    private FlattenedOutput(SourceOutput<T> output, NestedProjection projection) {
        this.output = output;
        this.projection = projection;
    }

    static <T> ReaderOutput<T> around(
            ReaderOutput<T> output, @Nullable NestedProjection projection) {
        return projection == null ? output : new FlattenedOutput<>(output, projection);
    }

    @Override
    public void collect(T row) {
        output.collect(flatten(row));
    }

    @Override
    public void collect(T row, long timestamp) {
        output.collect(flatten(row), timestamp);
    }

    @SuppressWarnings("unchecked") // Only sources of RowData have such a projection.
    private T flatten(T row) {
        return (T) projection.flatten((RowData) row);
    }

    @Override
    public void emitWatermark(Watermark watermark) {
        output.emitWatermark(watermark);
    }

    @Override
    public void markIdle() {
        output.markIdle();
    }

    @Override
    public void markActive() {
        output.markActive();
    }

    @Override
    public SourceOutput<T> createOutputForSplit(String splitId) {
        return new FlattenedOutput<>(
                ((ReaderOutput<T>) output).createOutputForSplit(splitId), projection);
    }

    @Override
    public void releaseOutputForSplit(String splitId) {
        ((ReaderOutput<T>) output).releaseOutputForSplit(splitId);
    }
}
