package io.flussnative.bench.data;

import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.fluss.rpc.gateway.TabletServerGateway;
import org.apache.fluss.rpc.messages.ErrorMessage;

/** The open batches of one table, one for each bucket. */
interface Batches {
    int PAGE_BYTES = 8 << 10;
    int LARGEST_BATCH_BYTES = 64 << 20;
    int ALL_REPLICAS = -1;
    int TIMEOUT_MILLIS = 60_000;

    void add(int bucket, RowData row) throws Exception;

    /** Closes a bucket's batch and sends it. The reply has an entry for the bucket. */
    CompletableFuture<Stream<? extends ErrorMessage>> send(int bucket, TabletServerGateway leader)
            throws Exception;
}
