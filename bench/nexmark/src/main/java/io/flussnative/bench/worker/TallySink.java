package io.flussnative.bench.worker;

import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Counts and hashes rows. It is the sink of every side. */
// In front of the newer sink interface Flink puts one more operator, which copies each row.
@SuppressWarnings("deprecation")
final class TallySink
        extends org.apache.flink.streaming.api.functions.sink.RichSinkFunction<RowData> {
    private static final long serialVersionUID = 1L;
    private static final int ROWS_SHOWN = 5;

    private final RowType type;
    private final AtomicLong rows = new AtomicLong();
    private long checksum;
    private transient RowHasher hasher;
    private transient Run run;
    private transient long rowsToNote;
    private transient long blockingRow;
    private transient boolean talliesState;
    private transient int summed;

    TallySink(RowType type) {
        this.type = type;
    }

    @Override
    public void open(OpenContext context) {
        run = Run.current();
        hasher = new RowHasher(type, run.job.comparedColumns);
        talliesState = run.job.select != null;
        summed = type.getFieldIndex(run.job.summedColumn);
        rowsToNote = run.job.recordArrivals ? Long.MAX_VALUE : ROWS_SHOWN;
        blockingRow = run.job.blocksAtTheEnd ? run.job.resultRows : -1;
        run.sinks.add(this);
    }

    @Override
    public void invoke(RowData row, Context context) throws InterruptedException {
        long seen = rows.getPlain();
        if (talliesState) {
            addToState(row, seen);
            return;
        }
        if (seen < rowsToNote) {
            note(row);
        }
        checksum += hasher.hash(row);
        // Publishes the checksum too, without the cost of a fence.
        rows.setRelease(seen + 1);
        if (seen + 1 == blockingRow) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    private void addToState(RowData row, long seen) {
        if (summed >= 0) {
            rows.setRelease(seen + row.getLong(summed));
            return;
        }
        int sign =
                row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER
                        ? 1
                        : -1;
        checksum += sign * hasher.hashValues(row, 0);
        rows.setRelease(seen + sign);
    }

    @Override
    public void finish() {
        run.finishedSinks.incrementAndGet();
    }

    void addTo(Tally tally) {
        tally.add(rows.get(), checksum);
    }

    private void note(RowData row) {
        run.arrivalMicros.add(Clocks.epochMicros());
        if (run.firstRows.size() < ROWS_SHOWN) {
            run.firstRow.compareAndSet(null, new Clocks());
            StringJoiner text = new StringJoiner(" | ");
            for (int i = 0; i < type.getFieldCount(); i++) {
                Object value = RowData.createFieldGetter(type.getTypeAt(i), i).getFieldOrNull(row);
                text.add(String.valueOf(value));
            }
            run.firstRows.add(text.toString());
        }
    }
}
