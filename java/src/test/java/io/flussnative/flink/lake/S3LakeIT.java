package io.flussnative.flink.lake;

import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.cluster.S3Server;
import io.flussnative.cluster.TcpProxy;
import io.flussnative.cluster.Warehouse;
import io.flussnative.flink.testing.Cleanup;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class S3LakeIT extends LakeTest {
    private Warehouse.Format format;

    @Override
    Lake lake() {
        return Lake.onS3(format);
    }

    @ParameterizedTest
    @EnumSource
    void aUnionReadOutlastsCutConnectionsAndShowsNoSecret(Warehouse.Format format) {
        this.format = format;
        TestTable table = table(ID_AND_VALUE).primaryKey("id").buckets(2).create();
        tier(table, numbered(0, 20_000));
        tier(table, deletes(numbered(0, 100)));
        table.write(numbered(20_000, 20_100));
        List<Row> rows = numbered(100, 20_100);
        selectAll(table).startBoth().expect(rows).end();

        TcpProxy proxy = Lake.store().proxy();
        Cleanup.afterTest(proxy::heal);
        long resets = proxy.resets();
        proxy.resetAfter(20_000);
        assertNativeBatch(table, rows);
        assertThat(proxy.resets()).isGreaterThan(resets);
        proxy.heal();

        String prefix =
                format == Warehouse.Format.PAIMON ? "paimon.s3." : "iceberg.iceberg.hadoop.fs.s3a.";
        Job job =
                selectAll(table)
                        .catalogOption(prefix + "user.agent.prefix", "test")
                        .start(NATIVE)
                        .expect(rows);
        assertThat(job.count("fallbackRows")).isEqualTo(19_900);
        assertThat(Logs.containing("on stock code"))
                .isNotEmpty()
                .allMatch(it -> it.contains("user.agent.prefix"));
        assertThat(Logs.containing(S3Server.SECRET_KEY)).isEmpty();
    }
}
