package org.apache.fluss.flink.source;

import static org.apache.fluss.flink.source.testutils.FlinkRowAssertionsUtils.assertResultsIgnoreOrder;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.flussnative.suites.NativeReads;
import io.flussnative.suites.RepeatAfterSetUpRace;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.api.TableResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({NativeReads.class, RepeatAfterSetUpRace.class})
class NativeTableSourceIT extends FlinkTableSourceITCase {
    /** Stock's test expects a full cache to be refused. */
    @Test
    @Override
    void testLookupFullCacheThrowException() {
        tEnv.executeSql(
                "create table fully_cached (a int not null primary key not enforced, b varchar) with ('lookup.cache' = 'FULL')");
        // The cluster has slots for one job, so the insert must end before the query starts.
        TableResult insert = tEnv.executeSql("insert into fully_cached values (1, 'one')");
        assertThatNoException().isThrownBy(() -> insert.await(1, TimeUnit.MINUTES));
        assertResultsIgnoreOrder(
                tEnv.executeSql("select * from fully_cached").collect(),
                List.of("+I[1, one]"),
                true);
    }
}
