package io.flussnative.bench.data;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** A flat log table of numbered bids: seven columns, about 170 bytes a row. */
public class FlatBids extends Dataset {
    public static final String COLUMNS =
            "id BIGINT, auction BIGINT, bidder BIGINT, price BIGINT, url STRING,"
                    + " `dateTime` TIMESTAMP(3), extra STRING";

    private final int buckets;
    private final int rowsPerBatch;

    public FlatBids(long size, int seed, int buckets, int rowsPerBatch) {
        this("bids", size, seed, buckets, rowsPerBatch);
    }

    FlatBids(String name, long size, int seed, int buckets, int rowsPerBatch) {
        super(name + "_" + buckets + "x" + rowsPerBatch, size, seed);
        this.buckets = buckets;
        this.rowsPerBatch = rowsPerBatch;
    }

    static GenericRowData row(long id, Bid bid) {
        return GenericRowData.of(
                id, bid.auction, bid.bidder, bid.price, bid.url, bid.dateTime, bid.extra);
    }

    @Override
    protected String columns() {
        return COLUMNS;
    }

    @Override
    public Map<String, String> options() {
        return Map.of("bucket.num", String.valueOf(buckets));
    }

    @Override
    public int writesPerFlush() {
        return buckets * rowsPerBatch;
    }

    @Override
    protected Stream<RowData> generate() {
        AtomicLong position = new AtomicLong();
        return Bid.among(EventStream.open(seed))
                .map(bid -> row(id(position.getAndIncrement()), bid));
    }

    long id(long position) {
        return position;
    }
}
