package io.flussnative.flink.scan;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.flink.annotation.Internal;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.annotation.JsonIgnore;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;

/**
 * What a scan does with rows, whichever tier they come from and whoever reads them: which it keeps,
 * and what it gives for each. Rust's {@code ScanPlan} is the other end.
 */
@Internal
public final class ScanPlan implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Gives every row as it is, with whichever columns {@link #over} later names. */
    public static final ScanPlan UNCHANGED = of(new RowType(List.of()));

    /** A condition, and whether exactly the rows that meet it must be left. */
    private static final class Filter implements Serializable {
        private static final long serialVersionUID = 1L;

        private enum Exactness {
            /** Flink applies the condition again, so further rows may be left. */
            INEXACT
        }

        final Expr condition;
        final Exactness exactness = Exactness.INEXACT;

        Filter(Expr condition) {
            this.condition = condition;
        }
    }

    @JsonIgnore private final RowType columns;
    @Nullable private final Filter filter;
    private final ArrayList<Field> output;
    @Nullable private final Field eventTime;

    private ScanPlan(
            RowType columns,
            @Nullable Filter filter,
            List<Field> output,
            @Nullable Field eventTime) {
        this.columns = columns;
        this.filter = filter;
        this.output = new ArrayList<>(output);
        this.eventTime = eventTime;
    }

    /** Gives {@code columns} as they are. */
    public static ScanPlan of(RowType columns) {
        return of(columns, allOf(columns));
    }

    /** Gives the fields in {@code output}, which lie in {@code columns}. */
    public static ScanPlan of(RowType columns, List<Field> output) {
        return new ScanPlan(columns, null, output, null);
    }

    /**
     * This plan, but free to drop rows that fail {@code condition}. Those stay that move a
     * watermark which follows {@code eventTime}.
     */
    public ScanPlan withInexactFilter(Expr condition, @Nullable Field eventTime) {
        return condition.equals(Expr.TRUE)
                ? this
                : new ScanPlan(columns, new Filter(condition), output, eventTime);
    }

    /** This plan, for the columns that stock's source says it reads. */
    public ScanPlan over(RowType stockColumns) {
        return new ScanPlan(
                stockColumns, filter, keepsColumns() ? allOf(stockColumns) : output, eventTime);
    }

    /** The whole columns that the expressions refer to. Stock's rows have these. */
    public RowType columns() {
        return columns;
    }

    public List<Field> output() {
        return Collections.unmodifiableList(output);
    }

    /** Whether the output is the columns as they are. */
    public boolean keepsColumns() {
        return output.equals(allOf(columns));
    }

    public RowType outputType() {
        return keepsColumns() ? columns : FieldPaths.flattened(columns, outputPaths());
    }

    /** What the native reader decodes: the columns, less the fields that the output leaves out. */
    @JsonProperty
    public List<DataField> read() {
        return (keepsColumns() ? columns : FieldPaths.pruned(columns, outputPaths())).getFields();
    }

    private List<List<String>> outputPaths() {
        return output.stream().map(Field::path).collect(toList());
    }

    private static List<Field> allOf(RowType columns) {
        return columns.getFieldNames().stream().map(Field::column).collect(toList());
    }
}
