package io.flussnative.flink.reader;

import io.flussnative.flink.bridge.LogPositions;
import io.flussnative.flink.metrics.ReaderMetrics;
import io.flussnative.flink.row.BinaryRows;
import java.util.function.IntFunction;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.fluss.client.table.scanner.ScanRecord;
import org.apache.fluss.flink.source.emitter.FlinkRecordEmitter;
import org.apache.fluss.flink.source.reader.RecordAndPos;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;

/** A native batch, on the heap, that is being emitted row by row. */
abstract class LogChunk<T> {
    final ActiveSplit split;
    final LogPositions positions;
    private final ReaderMetrics metrics;
    private SourceOutput<T> output;
    private int next;

    LogChunk(ActiveSplit split, LogPositions positions, ReaderMetrics metrics) {
        this.split = split;
        this.positions = positions;
        this.metrics = metrics;
    }

    /** Emits a row, or returns false if none is left. */
    final boolean emitNext(ReaderOutput<T> readerOutput) {
        if (next == positions.offsets.length) {
            finish();
            return false;
        }
        if (output == null) {
            output = readerOutput.createOutputForSplit(split.id());
        }
        boolean needsNextRow;
        do {
            metrics.countNativeRow();
            split.currentOffset = positions.offsets[next];
            needsNextRow = emit(next++, output);
        } while (needsNextRow && next < positions.offsets.length);
        return true;
    }

    /** Returns whether the next row must follow at once. */
    abstract boolean emit(int index, SourceOutput<T> output);

    /** Moves the split past any offsets that hold no row. */
    abstract void finish();

    /** Rows that the native library has laid out for Flink. */
    static final class Binary<T> extends LogChunk<T> {
        private final BinaryRows rows;

        Binary(ActiveSplit split, LogPositions positions, ReaderMetrics metrics, BinaryRows rows) {
            super(split, positions, metrics);
            this.rows = rows;
        }

        @Override
        @SuppressWarnings("unchecked") // Only sources of RowData ask for binary rows.
        boolean emit(int index, SourceOutput<T> output) {
            split.emittedUpTo(positions.offsets[index] + 1);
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
    }

    /** Rows that go through the source's deserializer. Stock's emitter keeps the state. */
    static final class Deserialized<T> extends LogChunk<T> {
        private final IntFunction<InternalRow> rows;
        private final FlinkRecordEmitter<T> emitter;

        Deserialized(
                ActiveSplit split,
                LogPositions positions,
                ReaderMetrics metrics,
                IntFunction<InternalRow> rows,
                FlinkRecordEmitter<T> emitter) {
            super(split, positions, metrics);
            this.rows = rows;
            this.emitter = emitter;
        }

        @Override
        boolean emit(int index, SourceOutput<T> output) {
            long offset = positions.offsets[index];
            ChangeType change = ChangeType.fromByteValue(positions.changeTypes[index]);
            split.nextOffset = offset + 1;
            ScanRecord record =
                    new ScanRecord(
                            offset, positions.commitTimestamps[index], change, rows.apply(index));
            emitter.emitRecord(new RecordAndPos(record), output, split.state);
            // $binlog joins the halves of an update, so no checkpoint or other split may part them.
            return change == ChangeType.UPDATE_BEFORE;
        }

        @Override
        void finish() {
            split.nextOffset = positions.nextOffset;
        }
    }
}
