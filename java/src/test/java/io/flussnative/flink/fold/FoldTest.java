package io.flussnative.flink.fold;

import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.TableSpec;
import java.time.LocalDateTime;

/** A test of what the scan takes over from the operators after it. */
abstract class FoldTest extends IntegrationTest {
    static final String OPTION = "scan.native.fold";
    static final LocalDateTime NOON = LocalDateTime.parse("2024-01-01T12:00:00");

    /** Each watermark is sent at once, so that it is certain which one a row meets. */
    static TableSpec withWatermark(TableSpec table, String column, String delay) {
        return table.watermark(column, "`" + column + "` - INTERVAL " + delay)
                .option("scan.watermark.emit.strategy", "on-event");
    }

    static Query eagerly(Query query) {
        return query.set("pipeline.auto-watermark-interval", "0");
    }

    /** The plan is folded, and then each reader finds that it cannot load the library. */
    static Query fallingBack(Query query) {
        return query.inOwnClassLoader().set("scan.native.library-dir", "/dev/null/none");
    }
}
