package io.flussnative.flink.reader;

import io.flussnative.flink.row.FlinkRows;
import javax.annotation.Nullable;
import io.flussnative.flink.row.RowForm;
import io.flussnative.flink.row.ViewedRows;

import org.apache.fluss.types.RowType;

import io.flussnative.flink.bridge.CArray;
import io.flussnative.flink.bridge.LogPositions;
import io.flussnative.flink.row.BinaryRows;
import org.apache.flink.api.connector.source.SourceOutput;

/** Chunks of rows that Flink takes as they are. */
@SuppressWarnings("unchecked") // Only sources of RowData ask for them.
final class FlinkChunks<T> implements Chunk.Factory<T> {
    private final RowType type;
    private final RowForm form;

    FlinkChunks(RowType type, RowForm form) {
        this.type = type;
        this.form = form;
    }

    private FlinkRows rowsOf(CArray batch, @Nullable byte[] changeTypes) {
        return form == RowForm.VIEW
                ? new ViewedRows(batch, type, changeTypes)
                : new BinaryRows(batch, type.getFieldCount());
    }

    @Override
    public Chunk<T> ofLog(ActiveSplit split, CArray batch, LogPositions positions) {
        FlinkRows rows = rowsOf(batch, positions.changeTypes);
        return new Chunk<>(split, batch.length(), rows::release) {
            @Override
            boolean emit(int index, SourceOutput<T> output) {
                split.currentOffset = positions.offsets[index];
                split.emittedUpTo(split.currentOffset + 1);
                long timestamp = positions.commitTimestamps[index];
                if (timestamp > 0) {
                    output.collect((T) rows.get(index), timestamp);
                } else {
                    output.collect((T) rows.get(index));
                }
                return false;
            }

            @Override
            void finish() {
                split.emittedUpTo(positions.nextOffset);
            }
        };
    }

    @Override
    public Chunk<T> ofState(ActiveSplit split, CArray batch) {
        FlinkRows rows = rowsOf(batch, null);
        return new Chunk<>(split, batch.length(), rows::release) {
            @Override
            boolean emit(int index, SourceOutput<T> output) {
                split.countStateRow();
                output.collect((T) rows.get(index));
                return false;
            }
        };
    }
}
