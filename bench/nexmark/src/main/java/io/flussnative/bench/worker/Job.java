package io.flussnative.bench.worker;

import java.util.List;
import java.util.Map;

/** What a worker is to run. It travels as JSON. */
public final class Job {
    /** Flink settings. */
    public Map<String, String> settings = Map.of();

    /** Statements that create the catalog and the tables. */
    public List<String> definitions = List.of();

    /** The statement that fills the sink. */
    public String insert;

    /** Or else a query, of whose changelog the final state is tallied. */
    public String select;

    /** If there are any, only these columns of that state are hashed. */
    public List<String> comparedColumns = List.of();

    /**
     * If there is one, the total of this column counts as the number of rows, and none is hashed.
     */
    public String summedColumn;

    /** Where the job writes the files whose lines are its result, if it does. */
    public String resultDirectory;

    /** Whether the job is stopped after the source's last row, so that its windows close. */
    public boolean drains;

    /** The run ends once the source has given, and the sink has taken, so many rows. */
    public long sourceRows;

    public long resultRows;

    /** Whether the sink blocks after its last row, and for how long the job then goes on. */
    public boolean blocksAtTheEnd;

    public long holdMillis;

    /** Whether the job is not run, and the time that it takes to plan is measured. */
    public boolean isOnlyPlanned;

    /** Whether only the jars with Fluss's 1.0.0 connector can run it. */
    public boolean needsConnector10;

    /** Whether the sink notes when each row arrives. */
    public boolean recordArrivals;

    /** The {@link RowFile} whose rows the free source repeats. */
    public String freeRowsFile;

    /** If it is above 0, that source keeps this pace, and notes when each row leaves. */
    public double freeRowsPerSecond;

    /** Batch SQL turns object reuse on by itself, but not when its job graph is asked for. */
    public void inBatchMode() {
        settings.put("execution.runtime-mode", "BATCH");
        settings.put("pipeline.object-reuse", "true");
    }
}
