package io.flussnative.bench.data;

import java.util.Map;

/** One bucket of bids, all of whose full segments are only in S3. */
public final class TieredBids extends FlatBids {
    public TieredBids(long size, int seed) {
        super("tiered_bids", size, seed, 1, 5000);
    }

    @Override
    public Home home() {
        return Home.REMOTE_LOG;
    }

    @Override
    public Map<String, String> options() {
        return Map.of("bucket.num", "1", "table.log.tiered.local-segments", "1");
    }
}
