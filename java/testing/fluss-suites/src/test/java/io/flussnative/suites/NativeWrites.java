package io.flussnative.suites;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Also fails a suite in which native code wrote no row, or in which stock's sink wrote to an ARROW
 * log table.
 */
public final class NativeWrites extends NoFallback {
    @Override
    public void afterAll(ExtensionContext suite) {
        assertThat(MESSAGES)
                .anyMatch(it -> it.matches("NativeSinkWriter .*: [1-9]\\d* rows by native code.*"))
                .filteredOn(it -> it.matches("NativeSink .* on stock code.*"))
                .allMatch(it -> it.matches(".*(has a primary key|log format is .*)"));
    }
}
