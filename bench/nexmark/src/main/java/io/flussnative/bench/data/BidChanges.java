package io.flussnative.bench.data;

import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** The changelog of a primary-key table of bids, whose random keys are upserted and deleted. */
public final class BidChanges extends Dataset {
    private static final int ROWS_PER_KEY = 20;
    private static final int WRITES_PER_DELETE = 20;

    public BidChanges(long size, int seed) {
        super("bid_changes", size, seed);
    }

    @Override
    protected String columns() {
        return FlatBids.COLUMNS;
    }

    @Override
    protected String furtherElements() {
        return ", PRIMARY KEY (id) NOT ENFORCED";
    }

    @Override
    public Map<String, String> options() {
        return Map.of("bucket.num", "4");
    }

    @Override
    public int writesPerFlush() {
        return 10_000;
    }

    @Override
    protected Stream<RowData> generate() {
        return Bid.among(EventStream.open(seed)).flatMap(new Table()::write);
    }

    /** A model of the table, which tells what each write adds to the changelog. */
    private final class Table {
        private final Bid[] bids = new Bid[Math.toIntExact(size / ROWS_PER_KEY + 1)];
        private final SplittableRandom random = new SplittableRandom(seed);
        private long logged;

        Stream<RowData> write(Bid bid) {
            int id = random.nextInt(bids.length);
            Bid old = bids[id];
            bids[id] = bid;
            if (old == null) {
                return Stream.of(log(RowKind.INSERT, id, bid));
            }
            // The last row is never half of an update.
            if (random.nextInt(WRITES_PER_DELETE) == 0 || logged == size - 1) {
                bids[id] = null;
                return Stream.of(log(RowKind.DELETE, id, old));
            }
            return Stream.of(
                    log(RowKind.UPDATE_BEFORE, id, old), log(RowKind.UPDATE_AFTER, id, bid));
        }

        private RowData log(RowKind kind, int id, Bid bid) {
            logged++;
            GenericRowData row = FlatBids.row(id, bid);
            row.setRowKind(kind);
            return row;
        }
    }
}
