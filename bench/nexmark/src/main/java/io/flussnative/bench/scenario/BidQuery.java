package io.flussnative.bench.scenario;

import io.flussnative.bench.Bench;
import io.flussnative.bench.Side;
import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Events;
import io.flussnative.bench.data.Sql;
import io.flussnative.bench.report.Comparison;
import io.flussnative.bench.worker.Job;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A Nexmark query on the bids among the events. */
abstract class BidQuery extends ModelledQuery {
    static final Set<String> TYPE_AND_WATERMARK =
            Set.of(
                    "event_type",
                    "person",
                    "person.dateTime",
                    "auction",
                    "auction.dateTime",
                    "bid",
                    "bid.dateTime");

    private final String select;
    private final Set<String> fields;
    private Dataset.Home home = Dataset.Home.LOCAL_LOG;

    /** The statement reads from {@code bids}; the fields are the stored ones behind it. */
    BidQuery(String select, String... fields) {
        this.select = select;
        this.fields = Set.of(fields);
    }

    final BidQuery from(Dataset.Home home) {
        this.home = home;
        return this;
    }

    @Override
    Dataset dataset(long size, int seed) {
        return home == Dataset.Home.LOCAL_LOG
                ? Events.even(size, seed)
                : Events.tiered(home, size, seed);
    }

    @Override
    boolean hasALimit() {
        return !countsStartUp();
    }

    @Override
    final boolean countsStartUp() {
        return home != Dataset.Home.LOCAL_LOG;
    }

    @Override
    public final void load(Bench bench) throws Exception {
        super.load(bench);
        if (home == Dataset.Home.PAIMON) {
            bench.clusters().tier(dataset(bench), dataset(bench).size());
        } else if (home == Dataset.Home.SHORT_REMOTE_SEGMENTS) {
            bench.clusters().awaitRemoteLog(dataset(bench));
        }
    }

    /** Flink's own connector reads the lake's Parquet files as a yardstick. */
    @Override
    public final void measure(Bench bench, Comparison results) throws Exception {
        super.measure(bench, results);
        Dataset dataset = dataset(bench);
        if (home == Dataset.Home.PAIMON && !bench.options().skipLimit) {
            Map<String, String> options =
                    Map.of(
                            "connector", "filesystem",
                            "path", bench.tables(dataset).paimonFolder(dataset) + "/bucket-0",
                            "format", "parquet",
                            "parquet.utc-timezone", "true");
            Job job =
                    job(
                            bench,
                            "CREATE TEMPORARY TABLE files ("
                                    + dataset.schema()
                                    + ") WITH "
                                    + Sql.options(options),
                            "files");
            job.sourceRows = dataset.size();
            compare(bench, List.of(Side.PARQUET), job, expected(dataset::rows), results);
        }
    }

    @Override
    final String select(String table) {
        return "WITH bids AS (SELECT bid.auction, bid.bidder, bid.price, bid.channel, bid.url,"
                + " `dateTime`, bid.extra FROM "
                + table
                + " WHERE event_type = 2) "
                + select;
    }

    @Override
    final boolean needs(String field) {
        return TYPE_AND_WATERMARK.contains(field) || fields.contains(field);
    }
}
