package io.flussnative.flink.testing;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;

/** A test against the shared Fluss and Flink clusters. It must leave nothing native behind. */
@Timeout(1200)
public abstract class IntegrationTest {
    /** The columns of {@link Rows#numbered}. */
    protected static final String ID_AND_VALUE = "id BIGINT, v STRING";

    /** Override to use another cluster. */
    protected Fluss fluss() {
        return Fluss.shared();
    }

    protected TableSpec table(String columns) {
        return new TableSpec(fluss(), columns);
    }

    protected Query sql(String format, Object... arguments) {
        return statementSet(List.of(String.format(format, arguments)));
    }

    protected Query statementSet(List<String> queries) {
        return Query.sql(fluss(), queries);
    }

    protected Query selectAll(Object table) {
        return sql("SELECT * FROM %s", table);
    }

    @BeforeEach
    void startLog(TestInfo test) {
        Logs.restart(getClass().getSimpleName() + " " + test.getDisplayName());
    }

    @AfterEach
    void nothingNativeIsLeft() {
        Cleanup.run();
        Wait.until(
                () ->
                        String.format(
                                "the release of %d native readers, %d encoders, %d batches and %d bytes",
                                Diagnostics.liveReaders(),
                                Diagnostics.liveEncoders(),
                                Diagnostics.liveBatches(),
                                Diagnostics.bytesHeld()),
                () ->
                        Diagnostics.liveReaders() == 0
                                && Diagnostics.liveEncoders() == 0
                                && Diagnostics.liveBatches() == 0
                                && Diagnostics.bytesHeld() == 0);
    }
}
