package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.KeyedBids;
import io.flussnative.bench.data.RowWriter;
import io.flussnative.bench.worker.Job;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** A batch read of a primary-key table, a tenth of whose rows changed after its snapshots. */
final class BatchMerge extends Bootstrap {
    private static final int PRICE = 3;

    @Override
    Dataset dataset(long size, int seed) {
        return new KeyedBids("changed_bids", size, seed);
    }

    @Override
    public void load(Bench bench) throws Exception {
        super.load(bench);
        Dataset dataset = dataset(bench);
        RowWriter writer = bench.tables(dataset).writer(dataset);
        try (Stream<RowData> rows = dataset.rows()) {
            for (Iterator<RowData> tail = model(rows.filter(BatchMerge::changes)).iterator();
                    tail.hasNext(); ) {
                writer.write(tail.next());
            }
        }
        writer.finish();
    }

    @Override
    Stream<RowData> model(Stream<RowData> rows) {
        return rows.map(
                row -> {
                    if (changes(row)) {
                        ((GenericRowData) row).setField(PRICE, row.getLong(PRICE) + 1);
                    }
                    return row;
                });
    }

    @Override
    Job flussJob(Bench bench, Dataset dataset) {
        Job job = super.flussJob(bench, dataset);
        job.settings.put("execution.runtime-mode", "BATCH");
        job.needsConnector10 = true;
        return job;
    }

    private static boolean changes(RowData row) {
        return row.getLong(0) % 10 == 0;
    }
}
