package io.flussnative.flink.reader;

import io.flussnative.flink.bridge.CArray;
import io.flussnative.flink.bridge.LogPositions;
import io.flussnative.flink.row.BinaryRows;
import org.apache.flink.api.connector.source.SourceOutput;

/** Chunks of rows that the native library has laid out for Flink. */
@SuppressWarnings("unchecked") // Only sources of RowData ask for binary rows.
final class BinaryChunks<T> implements Chunk.Factory<T> {
    private final int arity;

    BinaryChunks(int arity) {
        this.arity = arity;
    }

    @Override
    public Chunk<T> ofLog(ActiveSplit split, CArray batch, LogPositions positions) {
        BinaryRows rows = new BinaryRows(batch, arity);
        return new Chunk<>(split, batch.length()) {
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
        BinaryRows rows = new BinaryRows(batch, arity);
        return new Chunk<>(split, batch.length()) {
            @Override
            boolean emit(int index, SourceOutput<T> output) {
                split.countStateRow();
                output.collect((T) rows.get(index));
                return false;
            }
        };
    }
}
