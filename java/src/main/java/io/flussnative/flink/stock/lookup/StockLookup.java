package io.flussnative.flink.stock.lookup;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.stock.StockFields;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.client.FlussConnection;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.flink.source.lookup.LookupNormalizer;
import org.apache.fluss.metadata.TablePath;

/** What one of stock's look-up functions looks up. Columns go by their positions in the table. */
@Internal
public final class StockLookup implements Serializable {
    private static final long serialVersionUID = 1L;

    public final Configuration config;
    public final TablePath table;
    public final RowType columns;
    public final int[] output;
    public final int[] primaryKey;
    public final int[] partitionKey;
    public final boolean inserts;

    /**
     * It divides a join's keys into those that the servers get, and those that are tested after.
     */
    public final LookupNormalizer normalizer;

    /** The {@code function} is synchronous or asynchronous, and has come from {@code source}. */
    public StockLookup(DynamicTableSource source, UserDefinedFunction function) throws Fallback {
        config = StockFields.read(function, "flussConfig", Configuration.class);
        table = StockFields.read(function, "tablePath", TablePath.class);
        columns = StockFields.read(function, "flinkRowType", RowType.class);
        int[] projection = StockFields.read(function, "projection", int[].class);
        output =
                projection != null
                        ? projection
                        : IntStream.range(0, columns.getFieldCount()).toArray();
        primaryKey = StockFields.read(source, "primaryKeyIndexes", int[].class);
        partitionKey = StockFields.read(source, "partitionKeyIndexes", int[].class);
        inserts = StockFields.read(function, "insertIfNotExists", Boolean.class);
        normalizer = StockFields.read(function, "lookupNormalizer", LookupNormalizer.class);
    }

    /** Swaps the queues of a function that has been opened, and not yet used. */
    public static void replaceQueues(UserDefinedFunction function) throws Fallback {
        FlussConnection connection =
                StockFields.read(function, "connection", FlussConnection.class);
        Object queues =
                StockFields.read(connection.getOrCreateLookupClient(), "lookupQueue", Object.class);
        StockFields.write(queues, "reEnqueuedLookupQueue", new RetryQueue(connection));
        Configuration config = connection.getConfiguration();
        // A user who has set the time for which a batch waits gets that wait.
        if (!config.contains(ConfigOptions.CLIENT_LOOKUP_BATCH_TIMEOUT)) {
            StockFields.write(
                    queues,
                    "lookupQueue",
                    new PromptQueue(config.get(ConfigOptions.CLIENT_LOOKUP_QUEUE_SIZE)));
        }
    }

    /**
     * Stock tests the further keys of a join with {@code equals}. That never holds for bytes, and
     * for an array, map or row only if both sides have the same class.
     *
     * @param joinKeys as Flink names them, by their positions in the output
     */
    public void compareFurtherKeysByValue(int[][] joinKeys) throws Fallback {
        LogicalType[] types =
                Stream.of(joinKeys)
                        .mapToInt(path -> output[path[0]])
                        .filter(
                                it ->
                                        IntStream.of(normalizer.getLookupKeyIndexes())
                                                .noneMatch(key -> key == it))
                        .mapToObj(columns::getTypeAt)
                        .toArray(LogicalType[]::new);
        for (String side : List.of("conditionFieldGetters", "resultFieldGetters")) {
            RowData.FieldGetter[] getters =
                    StockFields.read(normalizer, side, RowData.FieldGetter[].class);
            for (int i = 0; i < types.length; i++) {
                if (types[i].isAnyOf(
                        LogicalTypeFamily.BINARY_STRING, LogicalTypeFamily.CONSTRUCTED)) {
                    getters[i] = asBinaryRow(getters[i], types[i]);
                }
            }
        }
    }

    /** Several threads call a getter, and so each call needs a serializer of its own. */
    private static RowData.FieldGetter asBinaryRow(RowData.FieldGetter getter, LogicalType type) {
        return row ->
                new RowDataSerializer(type.copy(true))
                        .toBinaryRow(GenericRowData.of(getter.getFieldOrNull(row)));
    }
}
