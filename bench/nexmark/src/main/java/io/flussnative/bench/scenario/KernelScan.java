package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Tables;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.report.Figure;
import io.flussnative.cluster.Built;
import io.flussnative.cluster.Command;
import io.flussnative.cluster.Directories;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/**
 * The table of a {@link LakeMerge} read without a JVM: by the kernel, and by the parquet crate
 * alone, which leaves the tail out. Stock reads it in Flink.
 */
final class KernelScan implements Scenario {
    private final LakeMerge inFlink;
    private final String columns;

    KernelScan(LakeMerge inFlink, String columns) {
        this.inFlink = inFlink;
        this.columns = columns;
    }

    @Override
    public void load(Bench bench) throws Exception {
        inFlink.load(bench);
    }

    @Override
    public void measure(Bench bench, Comparison results) throws Exception {
        Dataset dataset = inFlink.dataset(bench);
        inFlink.writeTail(bench);
        results.describe(dataset.size(), Figure.CPU);
        if (bench.options().sides().contains(Side.STOCK)) {
            inFlink.compare(
                    bench,
                    List.of(Side.STOCK),
                    inFlink.flussJob(bench, dataset),
                    inFlink.expected(dataset::rows),
                    results);
        }

        Tables tables = bench.tables(dataset);
        String name = Dataset.DATABASE + "." + dataset.table();
        List<String> kernel = List.of("kernel", tables.bootstrapServers, name, columns);
        List<String> bare = new ArrayList<>(List.of("parquet", columns));
        bare.addAll(liveFiles(tables, name, Path.of(tables.paimonFolder(dataset), "bucket-0")));
        long stored;
        try (Stream<RowData> rows = dataset.rows()) {
            stored = rows.mapToLong(row -> row.getLong(PriceChanges.PRICE)).sum();
        }
        // Each update logs two rows, and adds one to a price.
        long current = stored + (tables.loggedRows(dataset) - dataset.size()) / 2;
        bench.alternate(
                List.of(Side.NATIVE, Side.PARQUET),
                results,
                side ->
                        side == Side.NATIVE
                                ? run(kernel, dataset.size(), current)
                                : run(bare, dataset.size(), stored));
    }

    /** The folder also holds files that a compaction has replaced. */
    private static List<String> liveFiles(Tables tables, String name, Path folder) {
        String plan =
                Command.run(
                        new ProcessBuilder(
                                Built.byCargo("fluss-scan").toString(),
                                "--plan",
                                "--bootstrap-servers",
                                tables.bootstrapServers,
                                name));
        String splits =
                Pattern.compile("[A-Za-z0-9+/]{100,}=*")
                        .matcher(plan)
                        .results()
                        .map(
                                split ->
                                        new String(
                                                Base64.getDecoder().decode(split.group()),
                                                StandardCharsets.ISO_8859_1))
                        .collect(Collectors.joining());
        return Directories.list(folder).stream()
                .filter(file -> splits.contains(file.getFileName().toString()))
                .map(Path::toString)
                .collect(Collectors.toList());
    }

    private static Map<Figure, Double> run(List<String> arguments, long rows, long prices)
            throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Built.byCargo("examples/scan_cost").toString());
        builder.command().addAll(arguments);
        long start = System.nanoTime();
        Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (BufferedReader out =
                new BufferedReader(
                        new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))) {
            String result = out.readLine();
            long wallNanos = System.nanoTime() - start;
            if (!(rows + " " + prices).equals(result)) {
                throw new IllegalStateException(
                        arguments
                                + " gave "
                                + result
                                + ", but the rows written call for "
                                + rows
                                + " "
                                + prices);
            }
            double cpuNanos = process.info().totalCpuDuration().orElseThrow().toNanos();
            return Map.of(Figure.CPU, cpuNanos / rows, Figure.RATE, rows * 1e6 / wallNanos);
        } finally {
            process.destroy();
        }
    }
}
