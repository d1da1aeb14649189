package io.flussnative.bench.report;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The results of a whole run, and the set-up behind them. */
public final class Report {
    @JsonProperty private final Map<String, String> setUp;
    @JsonProperty private final List<Comparison> results = new ArrayList<>();

    public Report(Map<String, String> setUp) {
        this.setUp = setUp;
    }

    public void add(Comparison result) {
        results.add(result);
    }

    public String markdown() {
        return Markdown.of(setUp, results);
    }

    public void write(Path dir) throws IOException {
        Files.writeString(dir.resolve("results.md"), markdown());
        Files.writeString(dir.resolve("results.svg"), Chart.of(results));
        new ObjectMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValue(dir.resolve("results.json").toFile(), this);
    }
}
