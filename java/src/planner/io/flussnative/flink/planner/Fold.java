package io.flussnative.flink.planner;

import static java.util.stream.Collectors.joining;

import io.flussnative.flink.scan.Compute;
import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.Field;
import io.flussnative.flink.scan.GeneratedFold;
import io.flussnative.flink.scan.ScanPlan;
import io.flussnative.flink.table.FoldTarget;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilityContext;
import org.apache.flink.table.planner.plan.abilities.source.WatermarkPushDownSpec;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.flink.utils.FlinkConversions;

/**
 * Everything that one scan takes over from the nodes after it.
 *
 * <p>With one branch and no watermark, the scan gives that branch's rows. Otherwise its row has the
 * watermark, if there is one, and then a row for each branch, which is null if that branch's filter
 * drops it.
 */
final class Fold {
    private final Head scan;
    private final FoldTarget target;
    private final TableSourceTable table;
    private final Translator translator;
    private final Optional<WatermarkPushDownSpec> pushedWatermark;
    private final Reach reach;
    private final Optional<RexNode> watermark;
    private final GeneratedFold.Shape shape;

    Fold(Head scan, FoldTarget target) throws Fallback {
        this.scan = scan;
        this.target = target;
        table = scan.node.getTable().unwrap(TableSourceTable.class);
        translator = new Translator(scan.rowType());
        pushedWatermark =
                Stream.of(table.abilitySpecs())
                        .filter(WatermarkPushDownSpec.class::isInstance)
                        .map(WatermarkPushDownSpec.class::cast)
                        .findAny();
        Origin rows = Origin.of(scan.node);
        Reach furthest = new Reach(scan, rows, translator, pushedWatermark.isEmpty());
        Set<Expr> different = new LinkedHashSet<>();
        for (RexNode each : furthest.watermarks) {
            different.add(translator.watermark(each));
        }
        reach = different.size() > 1 ? new Reach(scan, rows, translator, false) : furthest;
        watermark =
                pushedWatermark.isPresent()
                        ? Optional.of(expressionOf(pushedWatermark.get()))
                        : reach.watermarks.stream().findAny();
        if (watermark.isPresent()) {
            shape = GeneratedFold.Shape.WATERMARK_AND_BRANCHES;
        } else {
            shape =
                    reach.branches.size() > 1
                            ? GeneratedFold.Shape.BRANCHES
                            : GeneratedFold.Shape.FLAT;
        }
    }

    private RexNode expressionOf(WatermarkPushDownSpec pushed) throws Fallback {
        if (!pushed.getProducedType()
                .map(RowType::getFieldNames)
                .equals(Optional.of(scan.rowType().getFieldNames()))) {
            throw new Fallback("the source's watermark is for other columns than it gives");
        }
        translator.watermark(pushed.getWatermarkExpr());
        return pushed.getWatermarkExpr();
    }

    /** Changes no node until nothing can fail any more. */
    void apply() throws Fallback {
        ScanPlan plan = plan();
        RowType rows = rowType();
        Optional<RexNode> readyWatermark = watermark.map(it -> new RexInputRef(0, it.getType()));
        ScanTableSource source =
                target.folded(
                        plan,
                        rows,
                        pushedWatermark.isPresent() ? strategy(readyWatermark.get(), rows) : null);
        FoldedNodes nodes = new FoldedNodes(scan.node, rows);
        Map<Head, Function<String, ExecNode<?>>> folded = new IdentityHashMap<>();
        folded.put(scan, nodes.scan(table, source));
        reach.passed.forEach(it -> folded.put(it, nodes.passing(it.node, readyWatermark)));
        int position = watermark.isPresent() ? 1 : 0;
        for (Branch branch : reach.branches) {
            folded.put(
                    branch.calc,
                    nodes.branch(branch, shape == GeneratedFold.Shape.FLAT ? -1 : position++));
        }
        folded.forEach((head, code) -> head.folded = code);
        describe(plan);
    }

    private ScanPlan plan() throws Fallback {
        List<Expr> output = new ArrayList<>();
        List<Expr> filters = new ArrayList<>();
        List<GeneratedFunction<FlatMapFunction<RowData, RowData>>> functions = new ArrayList<>();
        if (watermark.isPresent()) {
            output.add(translator.watermark(watermark.get()));
            functions.add(
                    Code.function(
                            scan,
                            List.of(),
                            List.of(watermark.get()),
                            RowType.of(Translator.typeOf(watermark.get()))));
        }
        for (Branch branch : reach.branches) {
            Expr filter = Expr.allOf(translator.values(branch.scanConditions));
            List<Expr> fields = translator.values(branch.scanOutput);
            filters.add(filter);
            output.addAll(
                    shape == GeneratedFold.Shape.FLAT
                            ? fields
                            : List.of(
                                    Compute.rowWhere(
                                            filter,
                                            fields,
                                            FlinkConversions.toFlussRowType(scan.rowType()))));
            functions.add(
                    Code.function(
                            scan, branch.scanConditions, branch.scanOutput, branch.inputType()));
        }
        // The reader keeps the row with the latest time, which must be one that the assigner sees.
        Expr filter = reach.hidesRowsFromWatermark ? Expr.TRUE : Expr.anyOf(filters);
        return ScanPlan.folded(
                FlinkConversions.toFlussRowType(scan.rowType()),
                filter,
                output,
                new GeneratedFold(shape, functions));
    }

    private RowType rowType() {
        if (shape == GeneratedFold.Shape.FLAT) {
            return reach.branches.get(0).inputType();
        }
        return RowType.of(
                Stream.concat(
                                watermark.stream().map(Translator::typeOf),
                                reach.branches.stream().map(Branch::inputType))
                        .map(it -> it.copy(true))
                        .toArray(LogicalType[]::new));
    }

    private Consumer<DynamicTableSource> strategy(RexNode readyWatermark, RowType rows) {
        WatermarkPushDownSpec moved =
                FlinkVersionPlanner.moved(pushedWatermark.get(), readyWatermark, rows);
        return source ->
                moved.apply(
                        source,
                        new SourceAbilityContext(
                                table.flinkContext(), table.flinkTypeFactory(), rows));
    }

    static String fieldsOf(ScanPlan plan) {
        return plan.fieldsUsed().stream()
                .map(Field::toString)
                .sorted()
                .collect(joining(", ", "fields(", ")"));
    }

    private void describe(ScanPlan plan) {
        List<String> parts = new ArrayList<>();
        parts.add(fieldsOf(plan));
        watermark.ifPresent(unused -> parts.add("event time"));
        if (reach.branches.stream().anyMatch(it -> !it.scanConditions.isEmpty())) {
            parts.add("filter");
        }
        if (reach.branches.stream().anyMatch(it -> it.isFinal)) {
            parts.add("projection");
        }
        scan.terms.put("folded", String.join(", ", parts));
        reach.limits.forEach(scan::noteLimit);
        reach.passed.stream()
                .filter(it -> it.node instanceof Calc)
                .forEach(it -> it.prefix = "Folded");
        reach.branches.forEach(it -> it.calc.prefix = it.isFinal ? "Folded" : "PartlyFolded");
    }
}
