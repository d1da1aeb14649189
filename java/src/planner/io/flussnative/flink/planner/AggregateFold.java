package io.flussnative.flink.planner;

import io.flussnative.flink.scan.Expr;
import io.flussnative.flink.scan.Fallback;
import io.flussnative.flink.scan.GeneratedFold;
import io.flussnative.flink.scan.ScanPlan;
import io.flussnative.flink.table.FoldTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Sort;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecHashAggregate;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecSort;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecSortAggregate;
import org.apache.flink.table.planner.plan.nodes.exec.spec.SortSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLocalHashAggregate;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.plan.utils.SortUtil;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.flink.utils.FlinkConversions;

/**
 * A fold that reaches into the first phase of a batch job's aggregate.
 *
 * <p>The scan gives rows in the form that this phase gives, and the phase's operator merges them. A
 * row may stand for any number of the table's: Rust combines many, and stock code gives each by
 * itself.
 */
final class AggregateFold {
    private static final InputProperty WHOLE_INPUT =
            InputProperty.builder().damBehavior(InputProperty.DamBehavior.END_INPUT).build();

    private final Head scan;
    private final TableConfig settings;
    private final List<Head> calcs = new ArrayList<>();
    private final Optional<Head> sort;
    private final Head last;
    private final BatchPhysicalGroupAggregateBase aggregate;
    private Origin rows;

    /** Whether an aggregate takes the node's rows, perhaps through Calcs and a sort. */
    static boolean leadsToAggregate(Head node) {
        return node.node instanceof BatchPhysicalGroupAggregateBase
                || node.users.stream().anyMatch(AggregateFold::leadsToAggregate)
                || node.aggregating.stream().anyMatch(AggregateFold::leadsToAggregate);
    }

    /** For a scan that {@link #leadsToAggregate}. */
    AggregateFold(Head scan) throws Fallback {
        this.scan = scan;
        settings = ShortcutUtils.unwrapTableConfig(scan.node);
        rows = Origin.of(scan.node);
        Head next = onlyUserOf(scan);
        for (; next.node instanceof Calc; next = onlyUserOf(next)) {
            calcs.add(next);
            rows = rows.after((Calc) next.node);
        }
        sort = Optional.of(next).filter(it -> it.node instanceof Sort);
        last = sort.isPresent() ? onlyUserOf(next) : next;
        if (!(last.node instanceof BatchPhysicalGroupAggregateBase)) {
            throw new Fallback("the aggregate follows two sorts");
        }
        aggregate = (BatchPhysicalGroupAggregateBase) last.node;
    }

    private static Head onlyUserOf(Head node) throws Fallback {
        if (node.users.size() + node.wholeUses > 1) {
            throw new Fallback("the aggregate shares its rows with other operators");
        }
        return (node.users.isEmpty() ? node.aggregating : node.users).get(0);
    }

    /** Changes no node until nothing can fail any more. */
    void apply(FoldTarget target) throws Fallback {
        ScanPlan plan = plan();
        ScanTableSource source = target.folded(plan, last.rowType(), null);
        FoldedNodes nodes = new FoldedNodes(scan.node, last.rowType());
        if (sort.isPresent()) {
            sort.get().folded = sorting((Sort) sort.get().node);
        }
        scan.folded = nodes.scan(scan.node.getTable().unwrap(TableSourceTable.class), source);
        for (Head calc : calcs) {
            calc.folded = nodes.passing(calc.node, Optional.empty());
            calc.prefix = "Folded";
        }
        last.folded = this::merging;
        last.prefix = "Folded";
        scan.terms.put(
                "folded",
                Fold.fieldsOf(plan)
                        + (rows.conditions.isEmpty() ? "" : ", filter")
                        + ", aggregate");
    }

    private ScanPlan plan() throws Fallback {
        Partials partials = new Partials(aggregate, rows);
        Translator translator = new Translator(scan.rowType());
        // A column that nothing uses could still throw.
        translator.values(rows.columns);
        RowType output =
                RowType.of(
                        partials.columns.stream()
                                .map(Translator::typeOf)
                                .toArray(LogicalType[]::new));
        return ScanPlan.folded(
                        FlinkConversions.toFlussRowType(scan.rowType()),
                        Expr.allOf(translator.values(rows.conditions)),
                        translator.values(partials.columns),
                        new GeneratedFold(
                                GeneratedFold.Shape.FLAT,
                                List.of(
                                        Code.function(
                                                scan, rows.conditions, partials.columns, output))))
                .withAggregate(partials.roles);
    }

    /** The same order, now that the keys come first. */
    private Function<String, ExecNode<?>> sorting(Sort node) throws Fallback {
        List<Integer> keys = new ArrayList<>();
        IntStream.of(aggregate.grouping()).forEach(keys::add);
        SortSpec.SortSpecBuilder order = SortSpec.builder();
        for (SortSpec.SortFieldSpec field :
                SortUtil.getSortSpec(
                                JavaScalaConversionUtil.toScala(
                                        node.getCollation().getFieldCollations()))
                        .getFieldSpecs()) {
            if (!keys.contains(field.getFieldIndex())) {
                throw new Fallback("the aggregate's rows are sorted by more than its keys");
            }
            order.addField(
                    keys.indexOf(field.getFieldIndex()),
                    field.getIsAscendingOrder(),
                    field.getNullIsLast());
        }
        return description ->
                new BatchExecSort(
                        settings, order.build(), WHOLE_INPUT, last.rowType(), description);
    }

    /** An operator that takes what the last phase takes, and gives what the first phase gives. */
    private ExecNode<?> merging(String description) {
        int keys = aggregate.grouping().length;
        int[] grouping = IntStream.range(0, keys).toArray();
        int[] dependent = IntStream.range(keys, keys + aggregate.auxGrouping().length).toArray();
        AggregateCall[] calls =
                JavaScalaConversionUtil.toJava(aggregate.getAggCallList())
                        .toArray(new AggregateCall[0]);
        RowType arguments = FlinkTypeFactory.toLogicalRowType(aggregate.getInput().getRowType());
        InputProperty input = keys == 0 ? WHOLE_INPUT : InputProperty.DEFAULT;
        boolean merges = true;
        boolean isFinal = false;
        // An operator that adapts would take a row for a single one of the table's.
        boolean adapts = false;
        return aggregate instanceof BatchPhysicalLocalHashAggregate
                ? new BatchExecHashAggregate(
                        settings,
                        grouping,
                        dependent,
                        calls,
                        arguments,
                        merges,
                        isFinal,
                        adapts,
                        input,
                        last.rowType(),
                        description)
                : new BatchExecSortAggregate(
                        settings,
                        grouping,
                        dependent,
                        calls,
                        arguments,
                        merges,
                        isFinal,
                        input,
                        last.rowType(),
                        description);
    }
}
