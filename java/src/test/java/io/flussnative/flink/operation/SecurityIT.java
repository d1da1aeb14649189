package io.flussnative.flink.operation;

import static io.flussnative.flink.testing.Rows.numbered;
import static io.flussnative.flink.testing.Side.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.NativeReadException;
import io.flussnative.flink.testing.EveryConnector;
import io.flussnative.flink.testing.Fluss;
import io.flussnative.flink.testing.IntegrationTest;
import io.flussnative.flink.testing.Job;
import io.flussnative.flink.testing.Logs;
import io.flussnative.flink.testing.Query;
import io.flussnative.flink.testing.TestTable;
import io.flussnative.flink.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.apache.fluss.flink.source.deserializer.RowDataDeserializationSchema;
import org.apache.fluss.security.acl.AccessControlEntry;
import org.apache.fluss.security.acl.AclBinding;
import org.apache.fluss.security.acl.FlussPrincipal;
import org.apache.fluss.security.acl.OperationType;
import org.apache.fluss.security.acl.PermissionType;
import org.apache.fluss.security.acl.Resource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityIT extends IntegrationTest {
    private static final String PROTOCOL = "client.security.protocol";
    private static final String USER = "client.security.sasl.username";
    private static final String PASSWORD = "client.security.sasl.password";
    private static final String JAAS = "client.security.sasl.jaas.config";
    private static final String ROOT_PASSWORD = Fluss.PASSWORDS.get("root");
    private static final String LOGIN_MODULE =
            "org.apache.fluss.security.auth.sasl.plain.PlainLoginModule required";

    private TestTable table;
    private List<Row> rows;

    @BeforeEach
    void createTable() {
        table = table(ID_AND_VALUE).buckets(4).create();
        rows = table.write(numbered(0, 40));
    }

    @AfterEach
    void noPasswordIsLogged() {
        Fluss.PASSWORDS.values().forEach(secret -> assertThat(Logs.containing(secret)).isEmpty());
    }

    @Test
    void aNamedListener() {
        selectAll(table)
                .catalogOption("bootstrap.servers", servers(Fluss.OPEN_LISTENER))
                .startBoth()
                .expect(rows);
    }

    @Test
    @EveryConnector
    void userAndPassword() {
        as("root").startBoth().expect(rows);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " username=\"root\" password=\"%s\";",
                "\n  password = \"%s\"\n  username=root ;"
            })
    void jaasText(String options) {
        sasl().catalogOption("client.security.sasl.mechanism", "plain")
                .catalogOption(JAAS, LOGIN_MODULE + String.format(options, ROOT_PASSWORD))
                .startBoth()
                .expect(rows);
    }

    @Test
    void jaasTextOutranksUserAndPassword() {
        as("guest")
                .catalogOption(
                        JAAS,
                        LOGIN_MODULE + " username=\"root\" password=\"" + ROOT_PASSWORD + "\";")
                .startBoth()
                .expect(rows);
    }

    @Test
    void theJvmsJaasFile(@TempDir Path directory) throws Exception {
        Path file =
                Files.writeString(
                        directory.resolve("jaas.conf"),
                        String.format(
                                "FlussClient { %s username=\"root\" password=\"%s\"; };",
                                LOGIN_MODULE, ROOT_PASSWORD));
        javax.security.auth.login.Configuration.setConfiguration(
                javax.security.auth.login.Configuration.getInstance(
                        "JavaLoginConfig", new java.security.URIParameter(file.toUri())));
        try {
            sasl().startBoth().expect(rows);
        } finally {
            javax.security.auth.login.Configuration.setConfiguration(null);
        }
    }

    @Test
    void aDataStreamsClientSettings() {
        var client =
                org.apache.fluss.config.Configuration.fromMap(
                        Map.of(PROTOCOL, "SASL", USER, "root", PASSWORD, ROOT_PASSWORD));

        Query.stream(
                        table.source(new RowDataDeserializationSchema())
                                .setBootstrapServers(servers(Fluss.SASL_LISTENER))
                                .setFlussConfig(client))
                .startBoth()
                .expect(rows);
    }

    @Test
    void deniedAccessFailsTheJob() {
        AclBinding describeOnly =
                new AclBinding(
                        Resource.table(table.path()),
                        new AccessControlEntry(
                                new FlussPrincipal("guest", "User"),
                                AccessControlEntry.WILD_CARD_HOST,
                                OperationType.DESCRIBE,
                                PermissionType.ALLOW));
        Wait.get(table.admin().createAcls(List.of(describeOnly)).all());

        // The grant reaches the servers a little later.
        Job job = Wait.forSuccess(() -> as("guest").start(NATIVE));

        NativeReadException error = job.awaitFailure(NativeReadException.class);
        assertThat(error.kind()).isEqualTo(NativeReadException.Kind.DENIED);
        assertThat(error).hasMessageContaining(table.path().toString());
        assertThat(job.awaitFailure()).doesNotContain(Fluss.PASSWORDS.get("guest"));
    }

    private Query as(String user) {
        return sasl().catalogOption(USER, user).catalogOption(PASSWORD, Fluss.PASSWORDS.get(user));
    }

    private Query sasl() {
        return selectAll(table)
                .catalogOption("bootstrap.servers", servers(Fluss.SASL_LISTENER))
                .catalogOption(PROTOCOL, "sasl");
    }

    private String servers(String listener) {
        return fluss().cluster().bootstrapServers(listener);
    }
}
