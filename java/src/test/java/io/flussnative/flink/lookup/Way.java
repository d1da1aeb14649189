package io.flussnative.flink.lookup;

import io.flussnative.flink.testing.TestTable;
import java.util.stream.Stream;

/** How a join gets its rows. */
enum Way {
    ASYNCHRONOUS("lookup.async", "true"),
    SYNCHRONOUS("lookup.async", "false"),
    PARTIAL_CACHE("lookup.cache", "PARTIAL", "lookup.partial-cache.max-rows", "20"),
    FULL_CACHE("lookup.cache", "FULL"),
    SYNCHRONOUS_FULL_CACHE("lookup.cache", "full", "lookup.async", "false");

    private final String[] options;

    Way(String... options) {
        this.options = options;
    }

    /** The table's name with a hint for this way, and for the further keys and values. */
    String of(TestTable table, String... further) {
        return table.with(
                Stream.concat(Stream.of(options), Stream.of(further)).toArray(String[]::new));
    }

    boolean isFull() {
        return this == FULL_CACHE || this == SYNCHRONOUS_FULL_CACHE;
    }
}
