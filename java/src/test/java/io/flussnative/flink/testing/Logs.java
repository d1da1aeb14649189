package io.flussnative.flink.testing;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.util.ExceptionUtils;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;
import org.slf4j.LoggerFactory;

/** What has been logged during the running test: all of our lines, and others' warnings. */
public final class Logs extends AbstractAppender {
    private static final Logs INSTANCE = new Logs();

    private final List<String> lines = Collections.synchronizedList(new ArrayList<>());

    private Logs() {
        super("test", null, null, false, Property.EMPTY_ARRAY);
    }

    static void restart(String test) {
        if (!INSTANCE.isStarted()) {
            INSTANCE.start();
            LoggerContext.getContext(false).getRootLogger().addAppender(INSTANCE);
        }
        LoggerFactory.getLogger(Logs.class).info("===== {}", test);
        INSTANCE.lines.clear();
    }

    /** The lines, as "LEVEL message", that hold the text. */
    public static List<String> containing(String text) {
        return List.copyOf(INSTANCE.lines).stream()
                .filter(line -> line.contains(text))
                .collect(toList());
    }

    @Override
    public void append(LogEvent event) {
        Throwable error = event.getThrown();
        lines.add(
                event.getLevel()
                        + " "
                        + event.getMessage().getFormattedMessage()
                        + (error == null ? "" : "\n" + ExceptionUtils.stringifyException(error)));
    }
}
