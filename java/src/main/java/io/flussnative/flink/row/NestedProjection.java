package io.flussnative.flink.row;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** A scan's output, where that is fields from inside its columns. Stock reads the columns whole. */
@Internal
public final class NestedProjection implements Serializable {
    private static final long serialVersionUID = 1L;

    public final RowType output;

    /** The positions in the table of the columns that the fields are in. */
    public final int[] columns;

    /** Into {@link #whole}. */
    private final int[][] paths;

    private final RowType whole;
    private final RowData.FieldGetter[][] getters;

    /**
     * Each of {@code paths} is the position of a column of {@code table}, and those of fields in
     * it.
     */
    public NestedProjection(RowType table, int[][] paths, RowType output) {
        this.output = output;
        columns = Stream.of(paths).mapToInt(path -> path[0]).distinct().sorted().toArray();
        whole =
                new RowType(
                        false,
                        IntStream.of(columns).mapToObj(table.getFields()::get).collect(toList()));
        this.paths = Stream.of(paths).map(int[]::clone).toArray(int[][]::new);
        Stream.of(this.paths).forEach(path -> path[0] = Arrays.binarySearch(columns, path[0]));
        getters = new RowData.FieldGetter[paths.length][];
        Arrays.setAll(getters, this::gettersOf);
    }

    /** The type of stock's rows. */
    public RowType wholeColumns() {
        return whole;
    }

    /** The names along the path of each field of the output. */
    public List<List<String>> namedPaths() {
        return Stream.of(paths)
                .map(
                        path ->
                                fieldsAlong(path).stream()
                                        .map(RowType.RowField::getName)
                                        .collect(toList()))
                .collect(toList());
    }

    /** The output for one of stock's rows. */
    public RowData flatten(RowData row) {
        GenericRowData flat = new GenericRowData(row.getRowKind(), getters.length);
        for (int i = 0; i < getters.length; i++) {
            Object value = row;
            for (int depth = 0; depth < getters[i].length && value != null; depth++) {
                value = getters[i][depth].getFieldOrNull((RowData) value);
            }
            flat.setField(i, value);
        }
        return flat;
    }

    private RowData.FieldGetter[] gettersOf(int field) {
        List<RowType.RowField> along = fieldsAlong(paths[field]);
        RowData.FieldGetter[] steps = new RowData.FieldGetter[along.size()];
        Arrays.setAll(
                steps,
                depth ->
                        RowData.createFieldGetter(
                                along.get(depth).getType().copy(true), paths[field][depth]));
        return steps;
    }

    private List<RowType.RowField> fieldsAlong(int[] path) {
        List<RowType.RowField> fields = new ArrayList<>();
        LogicalType type = whole;
        for (int position : path) {
            fields.add(((RowType) type).getFields().get(position));
            type = type.getChildren().get(position);
        }
        return fields;
    }
}
