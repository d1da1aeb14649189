package io.flussnative.bench.data;

/** A primary-key table of bids, each of which is inserted once. */
public final class KeyedBids extends FlatBids {
    public KeyedBids(String name, long size, int seed) {
        super(name, size, seed, 4, 2500);
    }

    @Override
    public Home home() {
        return Home.KV_SNAPSHOT;
    }

    @Override
    protected String furtherElements() {
        return ", PRIMARY KEY (id) NOT ENFORCED";
    }
}
