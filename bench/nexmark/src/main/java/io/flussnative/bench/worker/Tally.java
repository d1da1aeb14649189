package io.flussnative.bench.worker;

import java.util.Objects;

/** A count of rows and a checksum of their contents that ignores their order. */
public final class Tally {
    public long rows;
    public long checksum;

    public void add(long rowCount, long hashSum) {
        rows += rowCount;
        checksum += hashSum;
    }

    public Tally times(long repeats) {
        Tally repeated = new Tally();
        repeated.add(rows * repeats, checksum * repeats);
        return repeated;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Tally
                && ((Tally) other).rows == rows
                && ((Tally) other).checksum == checksum;
    }

    @Override
    public int hashCode() {
        return Objects.hash(rows, checksum);
    }

    @Override
    public String toString() {
        return String.format("%,d rows with checksum %016x", rows, checksum);
    }
}
