package io.flussnative.flink.row;

import io.flussnative.flink.scan.Field;
import io.flussnative.flink.scan.ScanPlan;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.flink.utils.FlinkConversions;

/**
 * Applies a plan to the rows that stock code has read, so that Flink gets the same output from both
 * readers. It leaves the plan's filter out, which Flink applies again anyway.
 */
@Internal
public final class StockRowAdapter implements Serializable {
    private static final long serialVersionUID = 1L;

    /**
     * For each field of the output, one step for each name in its path. Null if rows stay as they
     * are.
     */
    @Nullable private final RowData.FieldGetter[][] getters;

    public StockRowAdapter(ScanPlan plan) {
        getters =
                plan.keepsColumns()
                        ? null
                        : plan.output().stream()
                                .map(
                                        field ->
                                                gettersOf(
                                                        field,
                                                        FlinkConversions.toFlinkRowType(
                                                                plan.columns())))
                                .toArray(RowData.FieldGetter[][]::new);
    }

    private static RowData.FieldGetter[] gettersOf(Field field, LogicalType type) {
        List<RowData.FieldGetter> steps = new ArrayList<>();
        for (String name : field.path()) {
            int position = ((RowType) type).getFieldIndex(name);
            type = ((RowType) type).getTypeAt(position);
            steps.add(RowData.createFieldGetter(type.copy(true), position));
        }
        return steps.toArray(new RowData.FieldGetter[0]);
    }

    public RowData apply(RowData row) {
        if (getters == null) {
            return row;
        }
        GenericRowData output = new GenericRowData(row.getRowKind(), getters.length);
        for (int i = 0; i < getters.length; i++) {
            Object value = row;
            for (int depth = 0; depth < getters[i].length && value != null; depth++) {
                value = getters[i][depth].getFieldOrNull((RowData) value);
            }
            output.setField(i, value);
        }
        return output;
    }

    /** An output for stock's rows, which passes the plan's rows on to {@code output}. */
    public <T> ReaderOutput<T> before(ReaderOutput<T> output) {
        return getters == null ? output : new AdaptingOutput<>(output);
    }

    private final class AdaptingOutput<T> implements ReaderOutput<T> {
        private final SourceOutput<T> output;

        AdaptingOutput(SourceOutput<T> output) {
            this.output = output;
        }

        @Override
        public void collect(T row) {
            output.collect(adapt(row));
        }

        @Override
        public void collect(T row, long timestamp) {
            output.collect(adapt(row), timestamp);
        }

        @SuppressWarnings("unchecked") // Only a source of RowData has a plan that changes its rows.
        private T adapt(T row) {
            return (T) apply((RowData) row);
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
            return new AdaptingOutput<>(((ReaderOutput<T>) output).createOutputForSplit(splitId));
        }

        @Override
        public void releaseOutputForSplit(String splitId) {
            ((ReaderOutput<T>) output).releaseOutputForSplit(splitId);
        }
    }
}
