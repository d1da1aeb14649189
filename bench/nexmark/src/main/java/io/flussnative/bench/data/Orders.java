package io.flussnative.bench.data;

import io.flussnative.bench.data.Dataset.Home;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** A log of orders, each by a customer who is drawn evenly from all. */
public final class Orders extends Dataset {
    public static final String COLUMNS = "id BIGINT, customer BIGINT";

    private final long customers;

    public Orders(long size, int seed, long customers) {
        super("orders_of_" + customers, size, seed);
        this.customers = customers;
    }

    @Override
    public Home home() {
        return Home.KV_SNAPSHOT;
    }

    @Override
    protected String columns() {
        return COLUMNS;
    }

    @Override
    protected String furtherElements() {
        return ", proc AS PROCTIME()";
    }

    @Override
    public Map<String, String> options() {
        return Map.of("bucket.num", "1");
    }

    @Override
    public int writesPerFlush() {
        return 4000;
    }

    @Override
    protected Stream<RowData> generate() {
        SplittableRandom random = new SplittableRandom(seed);
        return LongStream.iterate(0, it -> it + 1)
                .mapToObj(it -> Click.row(it, random.nextLong(customers)));
    }
}
