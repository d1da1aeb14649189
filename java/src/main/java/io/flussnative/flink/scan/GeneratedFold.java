package io.flussnative.flink.scan;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;

/**
 * What a folded plan does, as code that Flink's planner has generated. It serves the rows that
 * stock reads.
 */
@Internal
public final class GeneratedFold implements Serializable {
    private static final long serialVersionUID = 1L;

    /** How the source's rows are made of the results of the functions. */
    public enum Shape {
        /** There is one function, and its row is the source's. */
        FLAT,
        /** Each function gives one field: its row, or null if its filter drops the row. */
        BRANCHES,
        /** The same, but the first function gives the watermark, and no row is dropped. */
        WATERMARK_AND_BRANCHES
    }

    public final Shape shape;

    /** Each takes one of stock's rows, and gives a row or none. */
    public final ArrayList<GeneratedFunction<FlatMapFunction<RowData, RowData>>> functions;

    public GeneratedFold(
            Shape shape, List<GeneratedFunction<FlatMapFunction<RowData, RowData>>> functions) {
        this.shape = shape;
        this.functions = new ArrayList<>(functions);
    }
}
