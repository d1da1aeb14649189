package io.flussnative.flink.lake;

import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.cluster.S3Server;
import io.flussnative.cluster.TcpProxy;
import io.flussnative.cluster.Warehouse;
import io.flussnative.flink.testing.Cleanup;
import io.flussnative.flink.testing.Lake;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.TestTable;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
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
        selectAll(table)
                .catalogOption(prefix + "user.agent.prefix", "test")
                .start(NATIVE)
                .expect(rows)
                .end()
                .assertNative();
        assertThat(Logs.containing("Java fetches the bytes of s3"))
                .singleElement()
                .asString()
                .contains("user.agent.prefix");
        assertThat(Logs.containing(S3Server.SECRET_KEY)).isEmpty();
    }

    /** Like a cloud role, this provider gives the keys to Java's client alone. */
    @Test
    void credentialsThatOnlyJavaKnows() {
        format = Warehouse.Format.PAIMON;
        TestTable table = table(ID_AND_VALUE).create();
        List<Row> rows = tier(table, numbered(0, 20_000));
        Map.of("aws.accessKeyId", S3Server.ACCESS_KEY, "aws.secretKey", S3Server.SECRET_KEY)
                .forEach(
                        (name, value) -> {
                            System.setProperty(name, value);
                            Cleanup.afterTest(() -> System.clearProperty(name));
                        });

        selectAll(table)
                .catalogOption("paimon.s3.access.key", "")
                .catalogOption("paimon.s3.secret.key", "")
                .catalogOption(
                        "paimon.s3.aws.credentials.provider",
                        "com.amazonaws.auth.SystemPropertiesCredentialsProvider")
                .batch()
                .start(NATIVE)
                .awaitEnd()
                .expect(rows)
                .assertNative();
        assertThat(Logs.containing("Java fetches the bytes of s3")).isNotEmpty();
        assertThat(Logs.containing(S3Server.SECRET_KEY)).isEmpty();
    }
}
