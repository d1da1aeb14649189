package io.flussnative.flink.sink;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;

/** Flink's binary rows, each after its length, in arrays. No row spans two of them. */
final class RowPages {
    private final List<byte[]> pages = new ArrayList<>();

    /** Where the rows end, in all pages but the last. */
    private final List<Integer> ends = new ArrayList<>();

    private MemorySegment last = MemorySegmentFactory.wrap(new byte[0]);
    private int end;
    private long bytes;

    static int sizeOf(BinaryRowData row) {
        return Integer.BYTES + row.getSizeInBytes();
    }

    long bytes() {
        return bytes;
    }

    void addPage(byte[] page) {
        if (!pages.isEmpty()) {
            ends.add(end);
        }
        pages.add(page);
        last = MemorySegmentFactory.wrap(page);
        end = 0;
    }

    /** False if the last page has no room for it. */
    boolean tryAdd(BinaryRowData row) {
        int size = sizeOf(row);
        if (size > last.size() - end) {
            return false;
        }
        last.putIntLittleEndian(end, row.getSizeInBytes());
        BinarySegmentUtils.copyToBytes(
                row.getSegments(),
                row.getOffset(),
                last.getArray(),
                end + Integer.BYTES,
                row.getSizeInBytes());
        end += size;
        bytes += size;
        return true;
    }

    /** Passes on each page with the end of its rows. */
    void forEachPage(ObjIntConsumer<byte[]> action) {
        for (int i = 0; i < pages.size(); i++) {
            action.accept(pages.get(i), i < ends.size() ? ends.get(i) : end);
        }
    }

    /** The object that is passed on is reused. */
    void forEachRow(int arity, Consumer<RowData> action) {
        BinaryRowData row = new BinaryRowData(arity);
        forEachPage(
                (page, length) -> {
                    MemorySegment[] segments = {MemorySegmentFactory.wrap(page)};
                    for (int start = 0; start < length; start += sizeOf(row)) {
                        row.pointTo(
                                segments,
                                start + Integer.BYTES,
                                segments[0].getIntLittleEndian(start));
                        action.accept(row);
                    }
                });
    }
}
