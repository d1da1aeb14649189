package io.flussnative.bench.data;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** One bucket of bids, in a table that is tiered to a lake. */
public final class LakeBids extends FlatBids {
    /** How the lake holds the rows. */
    public enum Layout {
        LOG,
        /** By primary key, in one sorted run. */
        COMPACTED,
        /** By primary key, as tiering leaves them. Keys come in no order, so all files overlap. */
        UNCOMPACTED
    }

    /** Multiplying by a prime permutes the remainders of any number that it does not divide. */
    private static final long SCATTERING_PRIME = 1_000_000_007L;

    private final Home lake;
    private final Layout layout;

    public LakeBids(Home lake, Layout layout, long size, int seed) {
        super((lake + "_" + layout).toLowerCase(Locale.ROOT), size, seed, 1, 5000);
        this.lake = lake;
        this.layout = layout;
    }

    @Override
    public Home home() {
        return lake;
    }

    @Override
    protected String furtherElements() {
        return layout == Layout.LOG ? "" : ", PRIMARY KEY (id) NOT ENFORCED";
    }

    @Override
    public Map<String, String> options() {
        Map<String, String> options = new HashMap<>(super.options());
        options.putAll(TIERED);
        if (layout == Layout.COMPACTED) {
            options.put("table.datalake.auto-compaction", "true");
            options.put("paimon.full-compaction.delta-commits", "1");
        }
        return options;
    }

    @Override
    long id(long position) {
        return layout == Layout.UNCOMPACTED ? position * SCATTERING_PRIME % size : position;
    }
}
