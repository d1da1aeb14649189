package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Tally;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** A query on one dataset. */
abstract class Query {
    /** Flink settings of this scenario, for both sides. */
    final Map<String, String> settings = new HashMap<>();

    abstract Dataset dataset(long size, int seed);

    /** The job, given the statement that defines its source and what stands after FROM. */
    abstract Job job(Bench bench, String sourceDefinition, String table);

    /** The result for these rows of the table, if it is known without Flink and Fluss. */
    abstract Optional<Tally> expected(Supplier<Stream<RowData>> rows);

    /** Table options for both sides. */
    Map<String, String> scanOptions() {
        return Map.of();
    }

    final Dataset dataset(Bench bench) {
        return dataset(bench.options().events, bench.options().seed);
    }

    /** The job that reads the whole dataset from Fluss. */
    Job flussJob(Bench bench, Dataset dataset) {
        Map<String, String> options = new HashMap<>(scanOptions());
        options.putAll(bench.options().tableOptions);
        Job job =
                job(
                        bench,
                        bench.tables(dataset).createCatalog(),
                        dataset.identifier() + Sql.hint(options));
        job.sourceRows = dataset.size();
        return job;
    }

    final Job newJob(Bench bench) {
        Job job = new Job();
        job.settings = bench.options().flinkSettings();
        job.settings.putAll(settings);
        return job;
    }
}
