package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.RowHasher;
import io.flussnative.bench.worker.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** A query on one dataset, with a model of its result that needs neither Flink nor Fluss. */
abstract class Query {
    abstract Dataset dataset(long size, int seed);

    /** The SELECT statement, given what stands after FROM. */
    abstract String select(String table);

    /** The result's columns, as in CREATE TABLE. */
    abstract String resultColumns();

    /** The result rows for these rows of the table. */
    abstract Stream<RowData> model(Stream<RowData> rows);

    /** Table options for both sides. */
    Map<String, String> scanOptions() {
        return Map.of();
    }

    final Dataset dataset(Bench bench) {
        return dataset(bench.options().events, bench.options().seed);
    }

    final Tally expected(Stream<RowData> rows) {
        RowHasher hasher = new RowHasher(Dataset.rowType(resultColumns()));
        Tally tally = new Tally();
        try (rows) {
            model(rows).forEach(row -> tally.add(1, hasher.hash(row)));
        }
        return tally;
    }

    /** The job that reads the whole dataset from Fluss. */
    Job flussJob(Bench bench, Dataset dataset) {
        Map<String, String> options = new HashMap<>(scanOptions());
        options.putAll(bench.options().tableOptions);
        String hint = options.isEmpty() ? "" : " /*+ OPTIONS" + Sql.options(options) + " */";
        Job job = job(bench, bench.tables(dataset).createCatalog(), dataset.identifier() + hint);
        job.sourceRows = dataset.size();
        return job;
    }

    final Job job(Bench bench, String sourceDefinition, String table) {
        Job job = new Job();
        job.settings = bench.options().flinkSettings();
        job.definitions =
                List.of(sourceDefinition, Sql.temporaryTable("sink", resultColumns(), "tally"));
        job.insert = "INSERT INTO sink " + select(table);
        return job;
    }
}
