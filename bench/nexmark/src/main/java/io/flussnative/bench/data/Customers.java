package io.flussnative.bench.data;

import io.flussnative.bench.data.Dataset.Home;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** A primary-key table of customers, for look-up joins. It is all in its KV snapshots. */
public final class Customers extends Dataset {
    private static final List<String> CITIES =
            List.of("Lisbon", "Osaka", "Nairobi", "Buenos Aires", "Toronto");

    public Customers(long size) {
        super("customers", size, 0);
    }

    public static String nameOf(long id) {
        return "Customer " + id;
    }

    public static String cityOf(long id) {
        return CITIES.get((int) (id % CITIES.size()));
    }

    @Override
    public Home home() {
        return Home.KV_SNAPSHOT;
    }

    @Override
    protected String columns() {
        return "id BIGINT, name STRING, city STRING, email STRING";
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
        return LongStream.iterate(0, it -> it + 1)
                .mapToObj(
                        it ->
                                Click.row(
                                        it,
                                        nameOf(it),
                                        cityOf(it),
                                        "customer" + it + "@example.com"));
    }
}
