package io.flussnative.bench.worker;

import java.util.List;
import java.util.Map;

/** What a worker is to run. It travels as JSON. */
public final class Job {
    /** Flink settings. */
    public Map<String, String> settings = Map.of();

    /** Statements that create the catalog and the tables. */
    public List<String> definitions = List.of();

    /** The statement that fills the tally sink. */
    public String insert;

    /** The run ends once the source has given, and the sink has taken, so many rows. */
    public long sourceRows;

    public long resultRows;

    /** Whether the sink blocks after its last row, and for how long the job then goes on. */
    public boolean blocksAtTheEnd;

    public long holdMillis;

    /** Whether only the jars with Fluss's 1.0.0 connector can run it. */
    public boolean needsConnector10;

    /** Whether the sink notes when each row arrives. */
    public boolean recordArrivals;

    /** The binary rows that the free source repeats. */
    public List<byte[]> freeRows = List.of();
}
