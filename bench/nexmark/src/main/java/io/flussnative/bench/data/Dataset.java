package io.flussnative.bench.data;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** A Fluss table, the rows of its log, and how they are batched. Size and seed fix the rows. */
public abstract class Dataset {
    public static final String DATABASE = "nexmark_bench";

    /** Tiering ends a round, and so a set of files, after this long. */
    static final Map<String, String> TIERED =
            Map.of("table.datalake.enabled", "true", "table.datalake.freshness", "30s");

    /** The kind of cluster that holds a table. */
    public enum Home {
        LOCAL_LOG,
        REMOTE_LOG,
        SHORT_REMOTE_SEGMENTS,
        KV_SNAPSHOT,
        PAIMON,
        PAIMON_ON_S3,
        PAIMON_ON_HDFS,
        ICEBERG
    }

    private final String name;
    protected final long size;
    protected final int seed;

    protected Dataset(String name, long size, int seed) {
        this.name = name;
        this.size = size;
        this.seed = seed;
    }

    public Home home() {
        return Home.LOCAL_LOG;
    }

    /** The stored columns, as in CREATE TABLE. */
    protected abstract String columns();

    /** Computed columns, watermark and key, each after a comma. */
    protected String furtherElements() {
        return "";
    }

    /** The table's options. */
    public abstract Map<String, String> options();

    /** After so many writes the loader sends one batch to each bucket that has rows. */
    public abstract int writesPerFlush();

    /** An endless log. */
    protected abstract Stream<RowData> generate();

    /** The log, in the order of writing. Close the stream. */
    public final Stream<RowData> rows() {
        return generate().limit(size);
    }

    public final long size() {
        return size;
    }

    public final String table() {
        return name + "_" + size + "_" + seed;
    }

    /** The table's name in Flink SQL. */
    public final String identifier() {
        return "fluss." + DATABASE + "." + table();
    }

    /** What stands between the brackets of CREATE TABLE. */
    public final String schema() {
        return columns() + furtherElements();
    }

    public final RowType rowType() {
        return rowType(columns());
    }

    public static RowType rowType(String columns) {
        return (RowType)
                LogicalTypeParser.parse("ROW<" + columns + ">", Dataset.class.getClassLoader());
    }
}
