package io.flussnative.bench.data;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.fluss.bucketing.BucketingFunction;
import org.apache.fluss.flink.row.FlinkAsFlussRow;
import org.apache.fluss.metadata.DataLakeFormat;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.row.encode.KeyEncoder;
import org.apache.fluss.rpc.gateway.TabletServerGateway;
import org.apache.fluss.rpc.messages.ErrorMessage;
import org.apache.fluss.rpc.protocol.ApiError;

/**
 * Makes the writes that leave given rows in a table's log. It uses the stock client's encoders but
 * not its writer, whose batches end on a timer and so differ from machine to machine.
 */
public final class RowWriter {
    private final Batches batches;
    private final List<TabletServerGateway> leaders;
    private final int writesPerFlush;
    private final KeyEncoder bucketKeys;
    private final BucketingFunction bucketing;
    private final BitSet filled = new BitSet();
    private final Map<Integer, CompletableFuture<Stream<? extends ErrorMessage>>> inFlight =
            new HashMap<>();
    private long writes;

    RowWriter(
            TableInfo table,
            Batches batches,
            List<TabletServerGateway> leaders,
            int writesPerFlush) {
        this.batches = batches;
        this.leaders = leaders;
        this.writesPerFlush = writesPerFlush;
        DataLakeFormat lake = table.getTableConfig().getDataLakeFormat().orElse(null);
        bucketKeys =
                table.hasBucketKey()
                        ? KeyEncoder.ofBucketKeyEncoder(
                                table.getRowType(), table.getBucketKeys(), lake)
                        : null;
        bucketing = BucketingFunction.of(lake);
    }

    public void write(RowData row) throws Exception {
        if (row.getRowKind() == RowKind.UPDATE_BEFORE) {
            return; // The server logs it for the upsert that follows.
        }
        int bucket = bucketOf(row);
        batches.add(bucket, row);
        filled.set(bucket);
        if (++writes % writesPerFlush == 0) {
            flush();
        }
    }

    /** Sends what is left, and waits until the servers have everything. */
    public void finish() throws Exception {
        flush();
        for (int bucket = 0; bucket < leaders.size(); bucket++) {
            awaitReply(bucket);
        }
    }

    private int bucketOf(RowData row) {
        if (bucketKeys == null) {
            return (int) (writes % leaders.size());
        }
        byte[] key = bucketKeys.encodeKey(new FlinkAsFlussRow().replace(row));
        return bucketing.bucketing(key, leaders.size());
    }

    private void flush() throws Exception {
        for (int bucket : filled.stream().toArray()) {
            awaitReply(bucket);
            inFlight.put(bucket, batches.send(bucket, leaders.get(bucket)));
        }
        filled.clear();
    }

    private void awaitReply(int bucket) throws Exception {
        if (inFlight.containsKey(bucket)) {
            Optional<? extends ErrorMessage> error =
                    inFlight.remove(bucket).get().filter(ErrorMessage::hasErrorCode).findAny();
            if (error.isPresent()) {
                throw ApiError.fromErrorMessage(error.get()).exception();
            }
        }
    }
}
