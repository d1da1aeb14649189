package io.flussnative.suites;

import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.jni.Usage;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Also fails a suite in which native code gave no row. */
public final class NativeReads extends NoFallback implements BeforeAllCallback, AfterAllCallback {
    private long rowsBefore;
    private boolean verdictsAreHeard;

    @Override
    public void beforeAll(ExtensionContext suite) {
        rowsBefore = Usage.now().rowsExported;
    }

    @Override
    public void afterEach(ExtensionContext test) {
        super.afterEach(test);
        verdictsAreHeard |= hasSeenAVerdict();
    }

    @Override
    public void afterAll(ExtensionContext suite) {
        assertThat(verdictsAreHeard).as("a fallback would have been noticed").isTrue();
        assertThat(Usage.now().rowsExported).as("native rows").isGreaterThan(rowsBefore);
    }
}
