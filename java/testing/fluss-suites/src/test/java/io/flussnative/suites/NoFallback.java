package io.flussnative.suites;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test in which any read was left to stock code. */
public class NoFallback implements BeforeEachCallback, AfterEachCallback {
    private static final List<String> VERDICTS = listenToVerdicts();

    static {
        Loopback.replaceTheWildcardAddress();
    }

    @Override
    public void beforeEach(ExtensionContext test) {
        VERDICTS.clear();
    }

    @Override
    public void afterEach(ExtensionContext test) {
        assertThat(VERDICTS).allMatch(line -> line.contains(" natively, with "));
    }

    static boolean hasSeenAVerdict() {
        return !VERDICTS.isEmpty();
    }

    private static List<String> listenToVerdicts() {
        List<String> lines = new CopyOnWriteArrayList<>();
        AbstractAppender appender =
                new AbstractAppender("verdicts", null, null, false, Property.EMPTY_ARRAY) {
                    @Override
                    public void append(LogEvent event) {
                        if (event.getLoggerName().endsWith(".FallbackReporter")) {
                            lines.add(event.getMessage().getFormattedMessage());
                        }
                    }
                };
        appender.start();
        LoggerContext.getContext(false).getRootLogger().addAppender(appender);
        return lines;
    }
}
