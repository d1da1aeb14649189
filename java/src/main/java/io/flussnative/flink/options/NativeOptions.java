package io.flussnative.flink.options;

import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.api.ValidationException;

/** Our options, such as {@code scan.native.mode}, that are set at one or more levels. */
@Internal
public final class NativeOptions implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final ConfigOption<Mode> MODE =
            ConfigOptions.key("scan.native.mode").enumType(Mode.class).defaultValue(Mode.AUTO);
    public static final ConfigOption<MemorySize> MEMORY =
            ConfigOptions.key("scan.native.memory")
                    .memoryType()
                    .defaultValue(MemorySize.parse("64 mb"));
    public static final ConfigOption<MemorySize> MAX_TAIL_SIZE =
            ConfigOptions.key("scan.native.max-tail-size")
                    .memoryType()
                    .defaultValue(MemorySize.parse("16 gb"));
    public static final ConfigOption<String> LIBRARY_DIR =
            ConfigOptions.key("scan.native.library-dir").stringType().noDefaultValue();
    public static final ConfigOption<Boolean> NESTED_PROJECTION =
            ConfigOptions.key("scan.native.nested-projection").booleanType().defaultValue(false);
    public static final ConfigOption<Boolean> FILTER_PUSH_DOWN =
            ConfigOptions.key("scan.native.filter-push-down").booleanType().defaultValue(false);

    public static final ConfigOption<Boolean> FOLD =
            ConfigOptions.key("scan.native.fold").booleanType().defaultValue(true);

    public static final ConfigOption<MemorySize> LOOKUP_MEMORY =
            ConfigOptions.key("lookup.native.memory")
                    .memoryType()
                    .defaultValue(MemorySize.parse("256 mb"));

    /** Where {@link #MODE} is off, so is this by default. */
    public static final ConfigOption<Mode> SINK_MODE =
            ConfigOptions.key("sink.native.mode").enumType(Mode.class).defaultValue(Mode.AUTO);

    static final List<ConfigOption<?>> ALL =
            List.of(
                    LOOKUP_MEMORY,
                    FILTER_PUSH_DOWN,
                    FOLD,
                    LIBRARY_DIR,
                    MAX_TAIL_SIZE,
                    MEMORY,
                    MODE,
                    NESTED_PROJECTION,
                    SINK_MODE);

    private static final List<String> PREFIXES =
            List.of("lookup.native.", "scan.native.", "sink.native.");
    private static final List<String> KEYS = ALL.stream().map(ConfigOption::key).collect(toList());
    private static final long MIN_SIZE = 1L << 20;

    /** The values of {@code scan.native.mode} and {@code sink.native.mode}. */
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
        parsed.sinkMode();
        parsed.pushesNestedFieldsDown();
        parsed.pushesFiltersDown();
        parsed.folds();
        parsed.memoryBytes();
        parsed.maxTailBytes();
        parsed.lookupMemoryBytes();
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
        return PREFIXES.stream().anyMatch(normalize(key)::startsWith);
    }

    /** Fills what is not set here from a level of lower precedence. */
    public NativeOptions orElse(NativeOptions lower) {
        TreeMap<String, String> merged = new TreeMap<>(lower.values);
        merged.putAll(values);
        return new NativeOptions(merged);
    }

    public Mode mode() {
        return mode(MODE);
    }

    public Mode sinkMode() {
        return values.containsKey(SINK_MODE.key()) || mode() != Mode.OFF
                ? mode(SINK_MODE)
                : Mode.OFF;
    }

    private Mode mode(ConfigOption<Mode> option) {
        return OptionValues.get(values, option, it -> true, "Valid values: auto, require, off");
    }

    public boolean pushesNestedFieldsDown() {
        return flag(NESTED_PROJECTION);
    }

    public boolean pushesFiltersDown() {
        return flag(FILTER_PUSH_DOWN);
    }

    public boolean folds() {
        return flag(FOLD);
    }

    public long memoryBytes() {
        return size(MEMORY);
    }

    public long maxTailBytes() {
        return size(MAX_TAIL_SIZE);
    }

    public long lookupMemoryBytes() {
        return size(LOOKUP_MEMORY);
    }

    public String libraryDirectory() {
        return values.getOrDefault(LIBRARY_DIR.key(), System.getProperty("java.io.tmpdir"));
    }

    private boolean flag(ConfigOption<Boolean> option) {
        return OptionValues.get(values, option, it -> true, "Valid values: false, true");
    }

    private long size(ConfigOption<MemorySize> option) {
        String valid =
                "Valid values are sizes of at least 1 mb, such as '" + option.defaultValue() + "'";
        return OptionValues.get(values, option, it -> it.getBytes() >= MIN_SIZE, valid).getBytes();
    }

    private static String normalize(String key) {
        return key.toLowerCase(Locale.ROOT);
    }
}
