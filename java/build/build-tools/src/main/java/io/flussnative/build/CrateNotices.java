package io.flussnative.build;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The licences and notices of the published crates that a crate links, from `cargo metadata`. */
public final class CrateNotices {
    private static final Pattern NOTICE_FILE =
            Pattern.compile("(?i)(licen[cs]e|notice|copying|copyright|unlicense)(?!.*\\.rs$).*");

    /** Deep enough for the C libraries that -sys crates carry. */
    private static final int SEARCH_DEPTH = 4;

    private final Map<String, JsonObject> packages;
    private final Map<String, JsonObject> nodes;

    CrateNotices(JsonObject metadata) {
        packages = byId(metadata, "packages");
        nodes = byId(metadata.getAsJsonObject("resolve"), "nodes");
    }

    /** Takes a file with the output of `cargo metadata`, a crate, and the file to write. */
    public static void main(String[] args) throws IOException {
        JsonObject metadata =
                JsonParser.parseString(Files.readString(Path.of(args[0]))).getAsJsonObject();
        Files.writeString(Path.of(args[2]), new CrateNotices(metadata).of(args[1]));
    }

    String of(String rootCrate) throws IOException {
        StringBuilder out = new StringBuilder("The native code is built from these crates.\n\n");
        Map<String, Set<String>> cratesByText = new LinkedHashMap<>();
        for (JsonObject crate : publishedDependencies(rootCrate)) {
            out.append(label(crate)).append(": ").append(text(crate, "license", "see below"));
            out.append(", ").append(text(crate, "repository", "crates.io")).append('\n');
            for (Path file : noticeFiles(crate)) {
                String notice = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
                cratesByText
                        .computeIfAbsent(notice.strip(), key -> new TreeSet<>())
                        .add(label(crate));
            }
        }
        cratesByText.forEach(
                (notice, crates) ->
                        out.append(
                                String.format(
                                        "%n%s%nFrom %s:%n%n%s%n",
                                        "=".repeat(80), String.join(", ", crates), notice)));
        return out.toString();
    }

    private List<JsonObject> publishedDependencies(String rootCrate) {
        Set<String> ids = new HashSet<>();
        packages.forEach(
                (id, crate) -> {
                    if (crate.get("name").getAsString().equals(rootCrate)) {
                        visit(id, ids);
                    }
                });
        if (ids.isEmpty()) {
            throw new IllegalArgumentException("The workspace has no crate " + rootCrate);
        }
        return ids.stream()
                .map(packages::get)
                .filter(crate -> !crate.get("source").isJsonNull())
                .sorted(Comparator.comparing(CrateNotices::label))
                .collect(Collectors.toList());
    }

    private void visit(String id, Set<String> seen) {
        if (!seen.add(id)) {
            return;
        }
        for (JsonElement element : nodes.get(id).getAsJsonArray("deps")) {
            JsonObject dependency = element.getAsJsonObject();
            for (JsonElement use : dependency.getAsJsonArray("dep_kinds")) {
                // Development and build dependencies have a kind, and are not linked.
                if (use.getAsJsonObject().get("kind").isJsonNull()) {
                    visit(dependency.get("pkg").getAsString(), seen);
                }
            }
        }
    }

    private static List<Path> noticeFiles(JsonObject crate) throws IOException {
        Path folder = Path.of(crate.get("manifest_path").getAsString()).getParent();
        try (Stream<Path> files = Files.walk(folder, SEARCH_DEPTH)) {
            return files.filter(
                            file -> NOTICE_FILE.matcher(file.getFileName().toString()).matches())
                    .filter(Files::isRegularFile)
                    .sorted()
                    .collect(Collectors.toList());
        }
    }

    private static String label(JsonObject crate) {
        return crate.get("name").getAsString() + " " + crate.get("version").getAsString();
    }

    private static String text(JsonObject crate, String field, String otherwise) {
        return crate.get(field).isJsonNull() ? otherwise : crate.get(field).getAsString();
    }

    private static Map<String, JsonObject> byId(JsonObject parent, String array) {
        Map<String, JsonObject> byId = new HashMap<>();
        for (JsonElement element : parent.getAsJsonArray(array)) {
            byId.put(element.getAsJsonObject().get("id").getAsString(), element.getAsJsonObject());
        }
        return byId;
    }
}
