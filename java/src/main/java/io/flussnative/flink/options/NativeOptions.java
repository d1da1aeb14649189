package io.flussnative.flink.options;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.api.ValidationException;

/** The {@code scan.native.*} options that are set at one or more levels. */
@Internal
public final class NativeOptions implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final String MODE = "scan.native.mode";
    public static final String MEMORY = "scan.native.memory";
    public static final String MAX_TAIL_SIZE = "scan.native.max-tail-size";
    public static final String LIBRARY_DIR = "scan.native.library-dir";
    public static final String NESTED_PROJECTION = "scan.native.nested-projection";
    public static final String FILTER_PUSH_DOWN = "scan.native.filter-push-down";

    private static final String PREFIX = "scan.native.";
    private static final List<String> KEYS =
            List.of(FILTER_PUSH_DOWN, LIBRARY_DIR, MAX_TAIL_SIZE, MEMORY, MODE, NESTED_PROJECTION);
    private static final long MIN_SIZE = 1L << 20;

    /** The values of {@code scan.native.mode}. */
    public enum Mode {
        AUTO,
        REQUIRE,
        OFF
    }

    private final TreeMap<String, String> values;

    private NativeOptions(TreeMap<String, String> values) {
        this.values = values;
    }

    /** Picks ours out of {@code options}, in any letter case, and refuses bad keys and values. */
    public static NativeOptions from(Map<String, String> options) {
        TreeMap<String, String> values = new TreeMap<>();
        options.forEach(
                (key, value) -> {
                    if (!isOurs(key)) {
                        return;
                    }
                    if (!KEYS.contains(normalize(key))) {
                        throw new ValidationException(
                                "Unknown option '"
                                        + key
                                        + "'. Valid options: "
                                        + String.join(", ", KEYS));
                    }
                    String other = values.put(normalize(key), value);
                    if (other != null && !other.equalsIgnoreCase(value)) {
                        throw new ValidationException(
                                String.format(
                                        "Option '%s' is set twice, to '%s' and to '%s'.",
                                        normalize(key), other, value));
                    }
                });
        NativeOptions parsed = new NativeOptions(values);
        parsed.mode();
        parsed.pushesNestedFieldsDown();
        parsed.pushesFiltersDown();
        parsed.memoryBytes();
        parsed.maxTailBytes();
        return parsed;
    }

    /**
     * Reads a table's options after Flink has laid the query's hints over them. A hint in another
     * letter case does not replace the table's entry, so the stored options must tell the two
     * apart.
     */
    public static NativeOptions fromHintedTable(
            Map<String, String> hinted, Supplier<Map<String, String>> storedOptions) {
        if (hinted.keySet().stream().allMatch(key -> !isOurs(key) || KEYS.contains(key))) {
            return from(hinted);
        }
        Map<String, String> hints = new HashMap<>(hinted);
        Map<String, String> table = new HashMap<>(storedOptions.get());
        table.entrySet().retainAll(hinted.entrySet());
        hints.keySet().removeAll(table.keySet());
        return from(hints).orElse(from(table));
    }

    public static boolean isOurs(String key) {
        return normalize(key).startsWith(PREFIX);
    }

    /** Fills what is not set here from a level of lower precedence. */
    public NativeOptions orElse(NativeOptions lower) {
        TreeMap<String, String> merged = new TreeMap<>(lower.values);
        merged.putAll(values);
        return new NativeOptions(merged);
    }

    public Mode mode() {
        return choice(MODE, Mode.values());
    }

    public boolean pushesNestedFieldsDown() {
        return choice(NESTED_PROJECTION, new Boolean[] {false, true});
    }

    public boolean pushesFiltersDown() {
        return choice(FILTER_PUSH_DOWN, new Boolean[] {false, true});
    }

    /** The first choice is the default. */
    private <V> V choice(String key, V[] choices) {
        String value = values.getOrDefault(key, choices[0].toString());
        String valid =
                Arrays.stream(choices).map(it -> normalize(it.toString())).collect(joining(", "));
        return Arrays.stream(choices)
                .filter(it -> it.toString().equalsIgnoreCase(value.trim()))
                .findAny()
                .orElseThrow(() -> invalid(key, value, "Valid values: " + valid));
    }

    public long memoryBytes() {
        return size(MEMORY, "64 mb");
    }

    public long maxTailBytes() {
        return size(MAX_TAIL_SIZE, "16 gb");
    }

    private long size(String key, String byDefault) {
        String value = values.getOrDefault(key, byDefault);
        String expected = "Valid values are sizes of at least 1 mb, such as '" + byDefault + "'";
        long bytes;
        try {
            bytes = MemorySize.parseBytes(value);
        } catch (IllegalArgumentException e) {
            throw invalid(key, value, expected);
        }
        if (bytes < MIN_SIZE) {
            throw invalid(key, value, expected);
        }
        return bytes;
    }

    public String libraryDirectory() {
        return values.getOrDefault(LIBRARY_DIR, System.getProperty("java.io.tmpdir"));
    }

    private static String normalize(String key) {
        return key.toLowerCase(Locale.ROOT);
    }

    static ValidationException invalid(String key, String value, String expected) {
        return new ValidationException(
                String.format("Invalid value '%s' for option '%s'. %s.", value, key, expected));
    }
}
