package org.apache.fluss.flink.adapter;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.Interval;
import org.apache.flink.table.catalog.IntervalFreshness;

/** Flink 2.3 has moved the unit of a materialized table's freshness to {@link Interval}. */
@Internal
public final class IntervalFreshnessAdapter {
    /** A unit, of a class that the connector can name under any Flink. */
    public static final class TimeUnitAdapter {
        private final Interval.TimeUnit unit;

        private TimeUnitAdapter(String name) {
            unit = Interval.TimeUnit.valueOf(name);
        }
    }

    private IntervalFreshnessAdapter() {}

    public static TimeUnitAdapter timeUnit(String name) {
        return new TimeUnitAdapter(name);
    }

    public static IntervalFreshness of(String count, TimeUnitAdapter unit) {
        return IntervalFreshness.of(count, unit.unit);
    }

    public static String getTimeUnitName(IntervalFreshness freshness) {
        return freshness.getTimeUnit().name();
    }
}
