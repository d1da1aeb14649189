package io.flussnative.flink.lookup;

import static java.util.stream.Collectors.toList;

import io.flussnative.flink.jni.CacheDescriptor;
import io.flussnative.flink.jni.NativeReader;
import io.flussnative.flink.plan.ScanPlan;
import io.flussnative.flink.stock.lookup.StockLookup;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.data.writer.BinaryWriter;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.fluss.client.table.getter.PartitionGetter;
import org.apache.fluss.flink.row.FlinkAsFlussRow;
import org.apache.fluss.flink.source.lookup.LookupNormalizer;
import org.apache.fluss.flink.utils.FlinkConversions;
import org.apache.fluss.flink.utils.FlinkUtils;

/**
 * The columns that a join keeps in native memory, and the bytes in which its keys and rows travel.
 */
final class CachedColumns {
    private static final byte[] NO_PARTITION = {};

    private final StockLookup lookup;

    /** The join's output, and then what that lacks of the primary key. */
    private final List<Integer> read;

    private final RowData.FieldGetter[] keyGetters;
    private final LogicalType[] keyTypes;
    @Nullable private final PartitionGetter partitions;
    private final boolean copiesStrings;

    CachedColumns(StockLookup lookup, boolean copiesStrings) {
        this.lookup = lookup;
        this.copiesStrings = copiesStrings;
        read =
                IntStream.concat(IntStream.of(lookup.output), IntStream.of(lookup.primaryKey))
                        .distinct()
                        .boxed()
                        .collect(toList());
        RowType key = typeOf(lookup.normalizer.getLookupKeyIndexes());
        keyGetters =
                IntStream.range(0, key.getFieldCount())
                        .mapToObj(it -> RowData.createFieldGetter(key.getTypeAt(it), it))
                        .toArray(RowData.FieldGetter[]::new);
        keyTypes = key.getChildren().toArray(new LogicalType[0]);
        partitions =
                lookup.partitionKey.length == 0
                        ? null
                        : new PartitionGetter(
                                FlinkConversions.toFlussRowType(key),
                                typeOf(lookup.partitionKey).getFieldNames());
    }

    ScanPlan plan() {
        return ScanPlan.of(
                FlinkConversions.toFlussRowType(
                        typeOf(read.stream().mapToInt(it -> it).toArray())));
    }

    CacheDescriptor descriptor(long memory) {
        int[] key = lookup.normalizer.getLookupKeyIndexes();
        boolean isPrefix = key.length < lookup.primaryKey.length;
        return new CacheDescriptor(
                amongRead(lookup.output),
                amongRead(isPrefix ? lookup.primaryKey : key),
                isPrefix ? amongRead(key) : null,
                memory);
    }

    /** Null if the servers must be asked. Any thread may call it. */
    @Nullable
    List<RowData> lookUp(NativeReader reader, RowData joinKey) {
        RowData key = lookup.normalizer.normalizeLookupKey(joinKey);
        byte[] partition =
                partitions == null
                        ? NO_PARTITION
                        : partitions
                                .getPartition(new FlinkAsFlussRow(key))
                                .getBytes(StandardCharsets.UTF_8);
        byte[] found = reader.lookUp(followedBy(partition, key), partition.length);
        return found == null
                ? null
                : rowsIn(found, lookup.normalizer.createRemainingFilter(joinKey));
    }

    @SuppressWarnings("deprecation") // Its successor writes only arrays.
    private byte[] followedBy(byte[] partition, RowData key) {
        BinaryRowData binary = new BinaryRowData(keyTypes.length);
        BinaryRowWriter writer = new BinaryRowWriter(binary);
        for (int i = 0; i < keyTypes.length; i++) {
            // Only nested types need a serializer, and no key has one.
            BinaryWriter.write(writer, i, keyGetters[i].getFieldOrNull(key), keyTypes[i], null);
        }
        writer.complete();
        byte[] bytes = Arrays.copyOf(partition, partition.length + binary.getSizeInBytes());
        binary.getSegments()[0].get(0, bytes, partition.length, binary.getSizeInBytes());
        return bytes;
    }

    private List<RowData> rowsIn(byte[] found, @Nullable LookupNormalizer.RemainingFilter filter) {
        MemorySegment[] bytes = {MemorySegmentFactory.wrap(found)};
        List<RowData> rows = new ArrayList<>(1);
        for (int start = 0; start < found.length; ) {
            int length = bytes[0].getInt(start);
            BinaryRowData row = new BinaryRowData(lookup.output.length);
            row.pointTo(bytes, start + Integer.BYTES, length);
            start += Integer.BYTES + length;
            if (filter == null || filter.isMatch(row)) {
                rows.add(row);
            }
        }
        return copiesStrings ? copiedByField(rows) : rows;
    }

    /** Flink copies a row by its fields unless it is binary, so it is given a view of each. */
    private List<RowData> copiedByField(List<RowData> rows) {
        ProjectedRowData view =
                ProjectedRowData.from(IntStream.range(0, lookup.output.length).toArray());
        RowDataSerializer serializer = new RowDataSerializer(typeOf(lookup.output));
        rows.replaceAll(row -> serializer.copy(view.replaceRow(row)));
        return rows;
    }

    private int[] amongRead(int[] columns) {
        return IntStream.of(columns).map(read::indexOf).toArray();
    }

    private RowType typeOf(int[] columns) {
        return FlinkUtils.projectRowType(lookup.columns, columns);
    }
}
