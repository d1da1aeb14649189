package org.apache.fluss.flink.adapter;

import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.Schema;

/** A schema of Flink 2 can name a table's indexes, which delta joins need. */
@Internal
public final class SchemaAdapter {
    private SchemaAdapter() {}

    public static boolean supportIndex() {
        return true;
    }

    public static Schema withIndex(Schema schema, List<List<String>> indexes) {
        Schema.Builder indexed = Schema.newBuilder().fromSchema(schema);
        indexes.forEach(indexed::index);
        return indexed.build();
    }
}
