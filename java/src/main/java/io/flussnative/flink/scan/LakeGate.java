package io.flussnative.flink.scan;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * What a table's options already tell of its lake. The verdict only informs: the native reader
 * judges each split by its files, and the lake may have been written under other options.
 */
@Internal
public final class LakeGate {
    /** The native reader's own list, in the form that {@code allow_list.rs} describes. */
    private static final String PAIMON_OPTIONS = "io/flussnative/paimon/options.txt";

    private static final String PAIMON = "paimon.";

    private LakeGate() {}

    /** Absent if the table has no lake. */
    public static Optional<String> formatOf(Map<String, String> table) {
        return Optional.ofNullable(table.get("table.datalake.format"))
                .filter(unused -> Boolean.parseBoolean(table.get("table.datalake.enabled")))
                .map(it -> it.toLowerCase(Locale.ROOT));
    }

    /** Why stock code will read the lake, if that is known. */
    public static Optional<String> refusal(Map<String, String> table) {
        if (!table.getOrDefault("scan.startup.mode", "full").equalsIgnoreCase("full")) {
            return Optional.empty();
        }
        switch (formatOf(table).orElse("")) {
            case "paimon":
                return files(table.get("paimon.file.format"), "parquet|orc")
                        .or(() -> refusedOption(table));
            case "iceberg":
                return files(table.get("iceberg.write.format.default"), "parquet");
            default:
                return Optional.empty();
        }
    }

    private static Optional<String> files(String format, String admitted) {
        return Optional.ofNullable(format)
                .map(it -> it.strip().toLowerCase(Locale.ROOT))
                .filter(it -> !it.matches(admitted))
                .map(it -> "its files are in the format " + it);
    }

    private static Optional<String> refusedOption(Map<String, String> table) {
        String list;
        try (InputStream file = Resources.open(PAIMON_OPTIONS)) {
            list =
                    file == null
                            ? "any: *"
                            : new String(file.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException unreadable) {
            return Optional.empty();
        }
        return new TreeMap<>(table)
                .entrySet().stream()
                        .filter(it -> it.getKey().startsWith(PAIMON))
                        .filter(
                                it ->
                                        !admits(
                                                list,
                                                it.getKey().substring(PAIMON.length()),
                                                it.getValue()))
                        .findFirst()
                        .map(
                                it ->
                                        "'"
                                                + it.getKey()
                                                + "' is not read natively as this table sets it");
    }

    private static boolean admits(String list, String key, String value) {
        return list.lines()
                .filter(line -> !line.startsWith("#") && line.contains(": "))
                .map(line -> line.split(": "))
                .filter(
                        rule ->
                                key.matches(
                                        rule[1].replace(".", "\\.")
                                                .replace("*", ".*")
                                                .replace(' ', '|')))
                .findFirst()
                .filter(
                        rule ->
                                rule[0].equals("any")
                                        || (!rule[0].equals("never")
                                                && Stream.of(rule[0].split(" "))
                                                        .anyMatch(value.strip()::equalsIgnoreCase)))
                .isPresent();
    }
}
