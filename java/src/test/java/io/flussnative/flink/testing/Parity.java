package io.flussnative.flink.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.flink.types.Row;

/** One query on both sides. Each check holds both to the same rows, and proves who read them. */
public final class Parity {
    public final Job stock;
    public final Job ours;

    Parity(Job stock, Job ours) {
        this.stock = stock;
        this.ours = ours;
    }

    /** Exactly these rows, in any order, counted from the jobs' start. */
    public Parity expect(List<Row> rows) {
        stock.expect(rows);
        ours.expect(rows);
        return assertWhoRead();
    }

    public Parity expectInOrder(List<Row> rows) {
        stock.expectInOrder(rows);
        ours.expectInOrder(rows);
        return assertWhoRead();
    }

    private Parity assertWhoRead() {
        ours.assertNative();
        assertThat(stock.count("nativeRows")).isZero();
        return this;
    }

    public Parity awaitEnd() {
        stock.awaitEnd();
        ours.awaitEnd();
        return this;
    }

    /** Makes the rows of both jobs final, and frees their slots. */
    public Parity end() {
        stock.end();
        ours.end();
        return this;
    }
}
