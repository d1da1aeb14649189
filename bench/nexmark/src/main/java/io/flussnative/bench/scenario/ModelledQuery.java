package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.RowHasher;
import io.flussnative.bench.worker.Tally;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** A query with a model of its result that needs neither Flink nor Fluss. */
abstract class ModelledQuery extends Backlog {
    /** The SELECT statement, given what stands after FROM. */
    abstract String select(String table);

    /** The result's columns, as in CREATE TABLE. */
    abstract String resultColumns();

    /** The result rows for these rows of the table. */
    abstract Stream<RowData> model(Stream<RowData> rows);

    @Override
    final Optional<Tally> expected(Supplier<Stream<RowData>> rows) {
        return Optional.of(expected(rows.get()));
    }

    final Tally expected(Stream<RowData> rows) {
        RowHasher hasher = new RowHasher(Dataset.rowType(resultColumns()));
        Tally tally = new Tally();
        try (rows) {
            model(rows).forEach(row -> tally.add(1, hasher.hash(row)));
        }
        return tally;
    }

    @Override
    final Job job(Bench bench, String sourceDefinition, String table) {
        Job job = newJob(bench);
        job.definitions =
                List.of(sourceDefinition, Sql.temporaryTable("sink", resultColumns(), "tally"));
        job.insert = "INSERT INTO sink " + select(table);
        return job;
    }
}
