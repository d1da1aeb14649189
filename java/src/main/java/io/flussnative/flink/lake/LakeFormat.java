package io.flussnative.flink.lake;

import io.flussnative.flink.filter.Condition;
import io.flussnative.flink.options.Fallback;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.fluss.lake.source.LakeSplit;
import org.apache.fluss.shaded.jackson2.com.fasterxml.jackson.core.JsonGenerator;

/** What the native reader must know of one lake. Each kind loads only if a table has it. */
interface LakeFormat {
    /** The options of the lake's catalog, which can hold secrets. */
    Map<String, String> catalogOptions();

    /** What stock leaves rows of the lake out by. */
    Optional<Condition> filter();

    /** Whether {@link #filter} keeps exactly the rows of these splits that stock's reader keeps. */
    boolean filtersAsStock(List<LakeSplit> splits) throws Fallback;

    /** Writes the one field of {@code LakeParts} in {@code spec.rs}. */
    void writeParts(JsonGenerator json, List<LakeSplit> splits) throws IOException, Fallback;
}
