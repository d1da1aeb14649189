package io.flussnative.flink.testing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.flussnative.cluster.S3Server;
import io.flussnative.flink.NativeFlussSource;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.fluss.flink.catalog.FlinkCatalog;
import org.apache.fluss.flink.source.FlussSourceBuilder;

/** A SQL query or a DataStream program, which can be started on either side, many times. */
public final class Query {
    private interface Program {
        void build(StreamExecutionEnvironment env, Side side, Capture capture);
    }

    private final Configuration settings = new Configuration();
    private final Map<String, String> catalogOptions = new HashMap<>();
    private final List<String> preparations = new ArrayList<>();
    private Program program;
    private Savepoint savepoint;
    private boolean throttled;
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

    static Query sql(Fluss fluss, String sql) {
        Query query = new Query();
        query.catalogOption("bootstrap.servers", fluss.cluster().bootstrapServers());
        fluss.catalogOptions.forEach(query::catalogOption);
        query.program =
                (env, side, capture) -> {
                    StreamTableEnvironment tables = query.tableEnvironment(env, side);
                    tables.createStatementSet()
                            .addInsert(CaptureSinkFactory.descriptor(capture), tables.sqlQuery(sql))
                            .attachAsDataStream();
                };
        return query;
    }

    /** The program's stream must have Flink's internal row type. */
    public static Query stream(
            BiFunction<StreamExecutionEnvironment, Side, DataStream<RowData>> program) {
        Query query = new Query();
        query.program =
                (env, side, capture) -> Capture.attach(capture.id, program.apply(env, side));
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

    /** The job loads our jar and Fluss's plugin anew, as it does when it ships with them. */
    public Query inOwnClassLoader(Path... inFront) {
        ownClassPath =
                Stream.concat(Stream.of(inFront), Stream.of(Jars.ours(), S3Server.flussPlugin()))
                        .map(path -> Wait.call(path.toUri()::toURL))
                        .collect(toList());
        return this;
    }

    public Parity startBoth() {
        return new Parity(start(Side.STOCK), start(Side.NATIVE));
    }

    public Job start(Side side) {
        Capture capture = new Capture();
        capture.throttled = throttled;
        int restarts = side == Side.NATIVE ? this.restarts : 0;
        set("restart-strategy.fixed-delay.attempts", String.valueOf(restarts));
        JobGraph graph = graph(side, capture);
        graph.setClasspaths(ownClassPath);
        if (savepoint != null) {
            graph.setSavepointRestoreSettings(
                    SavepointRestoreSettings.forPath(savepoint.location, false));
        }
        return new Job(side, graph, capture, restarts);
    }

    /** The ids by which a savepoint finds the job's operators. */
    public List<String> operatorIds(Side side) {
        return graph(side, new Capture()).getVerticesSortedTopologicallyFromSources().stream()
                .flatMap(vertex -> vertex.getOperatorIDs().stream())
                .map(ids -> ids.getGeneratedOperatorID().toString())
                .collect(toList());
    }

    /** Flink's description of the job's sources, with what has been pushed into them. */
    public String sources(Side side) {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
        program.build(env, side, new Capture());
        StreamGraph graph = env.getStreamGraph();
        return graph.getSourceIDs().stream()
                .map(id -> graph.getStreamNode(id).getOperatorDescription())
                .collect(joining("\n"));
    }

    private JobGraph graph(Side side, Capture capture) {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
        program.build(env, side, capture);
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
