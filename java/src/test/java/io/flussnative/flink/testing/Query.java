package io.flussnative.flink.testing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.flussnative.cluster.Directories;
import io.flussnative.cluster.HdfsServer;
import io.flussnative.cluster.S3Server;
import io.flussnative.flink.NativeFlussSource;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.FlinkVersion;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.apache.fluss.flink.catalog.FlinkCatalog;
import org.apache.fluss.flink.source.FlussSourceBuilder;

/** A SQL query or a DataStream program, which can be started on either side, many times. */
public final class Query {
    private interface Program {
        void build(StreamExecutionEnvironment env, Side side, List<Capture> captures);
    }

    private final Configuration settings = new Configuration();
    private final Map<String, String> catalogOptions = new HashMap<>();
    private final List<String> preparations = new ArrayList<>();
    private Program program;
    private List<String> statements = List.of();
    private Consumer<TableEnvironment> setUp = tables -> {};
    private Consumer<Source<?, ?, ?>> editSource = source -> {};
    private Savepoint savepoint;
    private boolean throttled;
    private boolean upserts;
    private int restarts;
    private List<URL> ownClassPath = List.of();

    private Query() {
        parallelism(1);
        set("restart-strategy.type", "fixed-delay");
        set("restart-strategy.fixed-delay.delay", "50ms");
        set("table.local-time-zone", "UTC");
        // Tests trigger their own checkpoints.
        set("execution.checkpointing.interval", "1000d");
        set("execution.checkpointing.min-pause", "0s");
    }

    /**
     * Several statements run as one statement set. The rows of each are captured, unless it is an
     * INSERT.
     */
    static Query sql(Fluss fluss, List<String> statements) {
        Query query = new Query();
        query.statements = statements;
        query.catalogOption("bootstrap.servers", fluss.cluster().bootstrapServers());
        fluss.catalogOptions.forEach(query::catalogOption);
        query.program =
                (env, side, captures) ->
                        query.statementSet(env, side, captures).attachAsDataStream();
        return query;
    }

    private StreamStatementSet statementSet(
            StreamExecutionEnvironment env, Side side, List<Capture> captures) {
        StreamTableEnvironment tables = tableEnvironment(env, side);
        StreamStatementSet set = tables.createStatementSet();
        for (int i = 0; i < statements.size(); i++) {
            if (statements.get(i).startsWith("INSERT")) {
                set.addInsertSql(statements.get(i));
            } else {
                set.addInsert(
                        CaptureSinkFactory.descriptor(captures.get(i), upserts),
                        tables.sqlQuery(statements.get(i)));
            }
        }
        return set;
    }

    /** The program's stream must have Flink's internal row type. */
    public static Query stream(
            BiFunction<StreamExecutionEnvironment, Side, DataStream<RowData>> program) {
        Query query = new Query();
        query.program =
                (env, side, captures) ->
                        Capture.attach(captures.get(0).id, program.apply(env, side));
        return query;
    }

    public static Query stream(FlussSourceBuilder<RowData> source) {
        return stream(source, WatermarkStrategy.noWatermarks());
    }

    public static Query stream(
            FlussSourceBuilder<RowData> source, WatermarkStrategy<RowData> watermarks) {
        return stream((env, side) -> env.fromSource(on(side, source), watermarks, "source"));
    }

    /** The source as that side's user would write it. */
    public static <T> Source<T, ?, ?> on(Side side, FlussSourceBuilder<T> source) {
        return side == Side.NATIVE ? NativeFlussSource.wrap(source.build()) : source.build();
    }

    public Query set(String flinkSetting, String value) {
        settings.setString(flinkSetting, value);
        return this;
    }

    public Query catalogOption(String key, String value) {
        catalogOptions.put(key, value);
        return this;
    }

    /** Runs a SQL statement before the query is planned. */
    public Query after(String statement) {
        preparations.add(statement);
        return this;
    }

    /** Prepares each table environment in which the query is planned. */
    public Query settingUp(Consumer<TableEnvironment> setUp) {
        this.setUp = setUp;
        return this;
    }

    /** Changes each source once the job is planned. */
    public Query editingSources(Consumer<Source<?, ?, ?>> edit) {
        editSource = edit;
        return this;
    }

    /**
     * Lets {@link Job#stopWithCheckpoint} work. Barriers overtake rows, which are then part of a
     * checkpoint.
     */
    public Query keepingUnalignedCheckpoints() {
        Path directory = Directories.createTemporary("checkpoints-");
        Cleanup.afterTest(() -> Directories.delete(directory));
        return set("execution.checkpointing.dir", directory.toUri().toString())
                .set(
                        "execution.checkpointing.externalized-checkpoint-retention",
                        "RETAIN_ON_CANCELLATION")
                .set("execution.checkpointing.unaligned.enabled", "true");
    }

    /** The sink needs no first half of an update. */
    public Query intoUpsertSink() {
        upserts = true;
        return this;
    }

    public Query parallelism(int parallelism) {
        return set("parallelism.default", String.valueOf(parallelism));
    }

    public Query objectReuse(boolean reuse) {
        return set("pipeline.object-reuse", String.valueOf(reuse));
    }

    public Query batch() {
        settings.removeKey("execution.checkpointing.interval");
        return set("execution.runtime-mode", "BATCH");
    }

    /** Our job must restart exactly so often, each time through {@link Job#failAtNextRow}. */
    public Query restarting(int times) {
        restarts = times;
        return this;
    }

    /** Takes rows slowly until {@link Job#fullSpeed}, so that a checkpoint lands in mid-batch. */
    public Query throttled(boolean throttled) {
        this.throttled = throttled;
        return this;
    }

    public Query from(Savepoint savepoint) {
        this.savepoint = savepoint;
        return this;
    }

    /** The job loads our jar and Fluss's plugins anew, as it does when it ships with them. */
    public Query inOwnClassLoader(Path... inFront) {
        // Loaders share the JVM's open jars, so one job's end could close the jar from which the
        // next unpacks ZSTD.
        URLConnection.setDefaultUseCaches("jar", false);
        ownClassPath =
                Stream.concat(
                                Stream.of(inFront),
                                Stream.of(
                                        Jars.ours(),
                                        S3Server.flussPlugin(),
                                        HdfsServer.flussPlugin()))
                        .map(path -> Wait.call(path.toUri()::toURL))
                        .collect(toList());
        return this;
    }

    public Parity startBoth() {
        return new Parity(start(Side.STOCK), start(Side.NATIVE));
    }

    public Job start(Side side) {
        List<Capture> captures = newCaptures();
        captures.forEach(it -> it.throttled = throttled);
        int restarts = side == Side.NATIVE ? this.restarts : 0;
        set("restart-strategy.fixed-delay.attempts", String.valueOf(restarts));
        JobGraph graph = graph(side, captures);
        graph.setClasspaths(ownClassPath);
        if (savepoint != null) {
            graph.setSavepointRestoreSettings(
                    SavepointRestoreSettings.forPath(savepoint.location, false));
        }
        return new Job(side, graph, captures, restarts);
    }

    /** Runs a bounded query through Flink's client, so that Flink 2 adapts joins as it runs. */
    public List<Row> collect(Side side) {
        return CollectionUtil.iteratorToList(execute(side).collect());
    }

    /** Submits the statement, which may be an INSERT, as Flink's client does. */
    public TableResult execute(Side side) {
        set("execution.target", "remote");
        set("rest.address", "127.0.0.1");
        set("rest.port", String.valueOf(Wait.get(Flink.CLUSTER.getRestAddress()).getPort()));
        return tables(side).executeSql(statements.get(0));
    }

    /** The ids by which a savepoint finds the job's operators. */
    public List<String> operatorIds(Side side) {
        return Job.operatorIdsOf(graph(side, newCaptures()));
    }

    /** Flink's description of the job's sources, with what has been pushed into them. */
    public String sources(Side side) {
        // Flink 2.3 leaves a source the name that stock has given it, so only the plan describes
        // it.
        if (FlinkVersion.current().toString().equals("2.3")) {
            String plan = explain(side);
            return plan.substring(plan.indexOf("== Optimized Execution Plan =="))
                    .lines()
                    .filter(it -> it.contains("TableSourceScan"))
                    .collect(joining("\n"));
        }
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
        program.build(env, side, newCaptures());
        StreamGraph graph = env.getStreamGraph();
        return graph.getSourceIDs().stream()
                .map(id -> graph.getStreamNode(id).getOperatorDescription())
                .collect(joining("\n"));
    }

    public String explain(Side side) {
        return statementSet(new StreamExecutionEnvironment(settings), side, newCaptures())
                .explain();
    }

    /** A table environment with the query's settings and catalog. */
    public TableEnvironment tables(Side side) {
        return tableEnvironment(new StreamExecutionEnvironment(settings), side);
    }

    private List<Capture> newCaptures() {
        return Stream.generate(Capture::new)
                .limit(Math.max(1, statements.size()))
                .collect(toList());
    }

    private JobGraph graph(Side side, List<Capture> captures) {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
        program.build(env, side, captures);
        env.getTransformations().stream()
                .flatMap(it -> it.getTransitivePredecessors().stream())
                .filter(SourceTransformation.class::isInstance)
                .distinct()
                .forEach(it -> editSource.accept(((SourceTransformation<?, ?, ?>) it).getSource()));
        return env.getStreamGraph().getJobGraph();
    }

    private StreamTableEnvironment tableEnvironment(StreamExecutionEnvironment env, Side side) {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        if (side == Side.NATIVE) {
            tables.executeSql(
                    catalogOptions.entrySet().stream()
                            .map(e -> "'" + e.getKey() + "'='" + e.getValue() + "'")
                            .collect(
                                    joining(", ", "CREATE CATALOG c WITH ('type'='fluss', ", ")")));
        } else {
            registerStockCatalog(tables);
        }
        tables.useCatalog("c");
        tables.getCatalog("c")
                .ifPresent(
                        catalog -> Cleanup.afterTest(() -> Cleanup.inBackground(catalog::close)));
        setUp.accept(tables);
        preparations.forEach(tables::executeSql);
        return tables;
    }

    @SuppressWarnings("deprecation") // Its successor goes through the factory, which is ours.
    private void registerStockCatalog(StreamTableEnvironment tables) {
        Map<String, String> security = new HashMap<>(catalogOptions);
        String servers = security.remove("bootstrap.servers");
        Map<String, String> lake = new HashMap<>(security);
        lake.keySet().removeIf(key -> !key.matches("(paimon|iceberg)\\..*"));
        security.keySet().removeAll(lake.keySet());
        ClassLoader loader = getClass().getClassLoader();
        tables.registerCatalog(
                "c", new FlinkCatalog("c", Fluss.DATABASE, servers, loader, security, () -> lake));
    }
}
