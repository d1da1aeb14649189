package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.data.Bid;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Events;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.worker.CountChar;
import io.flussnative.bench.worker.Job;
import io.flussnative.bench.worker.Tally;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** A query of {@code nexmark.sql}. It has no model, so every run must give what the first gave. */
final class NexmarkQuery extends Backlog {
    private static final Pattern NAME = Pattern.compile("^-- (q\\d+):");

    private final String text;

    private NexmarkQuery(String text) {
        this.text = text;
    }

    /** By name, in the order of the file. */
    static Map<String, Supplier<Backlog>> all() {
        Map<String, Supplier<Backlog>> all = new LinkedHashMap<>();
        try (InputStream file = NexmarkQuery.class.getResourceAsStream("nexmark.sql")) {
            for (String text :
                    new String(file.readAllBytes(), StandardCharsets.UTF_8).split("\n\n")) {
                Matcher name = NAME.matcher(text);
                if (name.find()) {
                    all.put(name.group(1), () -> new NexmarkQuery(text));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return all;
    }

    @Override
    Dataset dataset(long size, int seed) {
        // These queries do more for each event, and keep their state on the heap.
        return Events.ordered(size / 4, seed);
    }

    @Override
    Job job(Bench bench, String sourceDefinition, String table) {
        Job job = newJob(bench);
        job.definitions = new ArrayList<>(List.of(sourceDefinition));
        job.definitions.addAll(Events.views(table));
        job.definitions.add(
                Sql.temporaryTable("side_input", "key BIGINT, `value` STRING", "side-input"));
        job.definitions.add(
                "CREATE TEMPORARY FUNCTION count_char AS '" + CountChar.class.getName() + "'");
        String select = text.replaceAll("(?m)^--.*\n", "").strip().replaceAll(";$", "");
        if (note("writes").isPresent()) {
            job.resultDirectory = bench.options().out.resolve("files").toAbsolutePath().toString();
            Map<String, String> options =
                    Map.of("connector", "filesystem", "path", job.resultDirectory, "format", "csv");
            job.definitions.add(
                    "CREATE TEMPORARY TABLE files ("
                            + note("writes").get()
                            + ") PARTITIONED BY (dt, hm) WITH "
                            + Sql.options(options));
            job.insert = "INSERT INTO files " + select;
        } else {
            job.select = select;
        }
        job.comparedColumns = words("compares");
        job.summedColumn = note("sums").orElse(null);
        job.drains = job.summedColumn == null;
        return job;
    }

    @Override
    Optional<Tally> expected(Supplier<Stream<RowData>> rows) {
        if (note("sums").isEmpty()) {
            return Optional.empty();
        }
        try (Stream<RowData> events = rows.get()) {
            Tally bids = new Tally();
            bids.add(Bid.among(events).count(), 0);
            return Optional.of(bids);
        }
    }

    /** A join or a window would give another result for rows that repeat. */
    @Override
    long freeRows(Dataset dataset) {
        return dataset.size();
    }

    @Override
    boolean needs(String field) {
        return BidQuery.TYPE_AND_WATERMARK.contains(field)
                || words("needs").contains(field)
                || words("needs").contains(field.replaceAll("\\..*", ".*"));
    }

    private List<String> words(String kind) {
        return note(kind).map(it -> List.of(it.split(" "))).orElse(List.of());
    }

    private Optional<String> note(String kind) {
        String prefix = "-- " + kind + ": ";
        return text.lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .findAny();
    }
}
