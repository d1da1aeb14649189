package io.flussnative.bench.scenario;

import io.flussnative.bench.data.Dataset;
import io.flussnative.bench.data.Events;
import java.util.Set;

/** A Nexmark query on the bids among the events. */
abstract class BidQuery extends Backlog {
    private static final Set<String> TYPE_AND_WATERMARK =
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

    /** The statement reads from {@code bids}; the fields are the stored ones behind it. */
    BidQuery(String select, String... fields) {
        this.select = select;
        this.fields = Set.of(fields);
    }

    @Override
    Dataset dataset(long size, int seed) {
        return Events.even(size, seed);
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
