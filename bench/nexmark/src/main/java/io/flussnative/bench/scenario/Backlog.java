package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.data.StoredBatches;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Measurement;
import io.flussnative.bench.worker.Tally;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;

/** A query that reads a loaded table from start to end. */
abstract class Backlog extends Query implements Scenario {
    private static final int FREE_ROWS = 10_000;

    /** Whether the query needs a stored field, such as {@code bid} or {@code bid.price}. */
    boolean needs(String field) {
        return true;
    }

    void describe(Comparison results, long rows) {
        results.describe(rows, Figure.CPU, Figure.TIME);
    }

    List<Side> sides(Bench bench) {
        return bench.options().sides();
    }

    /** Whether to compare it with a free source plus the decompression of the server's log. */
    boolean hasALimit() {
        return true;
    }

    /** Whether a reader works before its first row, so that the whole job must be counted. */
    boolean countsStartUp() {
        return false;
    }

    @Override
    public void load(Bench bench) throws Exception {
        Dataset dataset = dataset(bench);
        bench.tables(dataset).load(dataset);
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        Dataset dataset = dataset(bench);
        describe(results, dataset.size());
        Tally expected = expected(dataset.rows());
        Job job = flussJob(bench, dataset);
        job.resultRows = expected.rows;
        bench.alternate(
                sides(bench), results, side -> run(bench, side, job, expected, results));
        if (hasALimit() && !bench.options().skipLimit) {
            measureLimit(bench, dataset, results);
        }
    }

    private void measureLimit(Bench bench, Dataset dataset, Comparison results) throws Exception {
        List<RowData> rows;
        try (Stream<RowData> all = dataset.rows()) {
            rows = all.limit(FREE_ROWS).collect(Collectors.toList());
        }
        long repeats = dataset.size() / rows.size();
        Tally expected = expected(rows.stream()).times(repeats);
        Job job =
                job(bench, Sql.temporaryTable("free_rows", dataset.schema(), "free"), "free_rows");
        RowDataSerializer serializer = new RowDataSerializer(dataset.rowType());
        job.freeRows =
                rows.stream()
                        .map(row -> bytes(serializer.toBinaryRow(row)))
                        .collect(Collectors.toList());
        job.sourceRows = rows.size() * repeats;
        job.resultRows = expected.rows;
        bench.alternate(
                List.of(Side.FREE), results, side -> run(bench, side, job, expected, results));

        StoredBatches batches = bench.tables(dataset).sample(dataset);
        results.decompression(
                batches.decompressionNanosPerRow(this::needs),
                batches.decompressionNanosPerRow(field -> true),
                batches.rowsPerBatch());
    }

    private Map<Figure, Double> run(
            Bench bench, Side side, Job job, Tally expected, Comparison results) throws Exception {
        bench.begin(side, job);
        Measurement measured = bench.finish(side, job, expected);
        results.noteLatest(side, measured);
        if (countsStartUp()) {
            return Map.of(
                    Figure.CPU,
                            (double) (measured.startUpCpuNanos + measured.cpuNanos)
                                    / job.sourceRows,
                    Figure.JOB_TIME, (measured.startUpNanos + measured.wallNanos) / 1e6,
                    Figure.MEMORY, measured.peakMemoryBytes / 1e6);
        }
        return Map.of(
                Figure.CPU,
                (double) measured.cpuNanos / job.sourceRows,
                Figure.TIME,
                measured.wallNanos / 1e6,
                Figure.START_UP,
                measured.startUpNanos / 1e6);
    }

    private static byte[] bytes(BinaryRowData row) {
        return BinarySegmentUtils.copyToBytes(
                row.getSegments(), row.getOffset(), row.getSizeInBytes());
    }
}
