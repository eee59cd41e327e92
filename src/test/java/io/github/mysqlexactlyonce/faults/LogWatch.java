package io.github.mysqlexactlyonce.faults;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.util.ExceptionUtils;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.Property;

/** All that is logged in the JVM until it is closed. */
final class LogWatch implements AutoCloseable {
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    private final Queue<String> warnings = new ConcurrentLinkedQueue<>();
    private final Queue<String> ownLines = new ConcurrentLinkedQueue<>();
    private final Map<String, Level> levels = new HashMap<>();
    private final Logger root = (Logger) LogManager.getRootLogger();
    private final AbstractAppender appender = new AbstractAppender("watch", null, null, true, Property.EMPTY_ARRAY) {
        @Override
        public void append(LogEvent event) {
            String line = event.getLevel() + " " + event.getMessage().getFormattedMessage()
                    + (event.getThrown() == null ? "" : " " + ExceptionUtils.stringifyException(event.getThrown()));
            lines.add(line);
            if (event.getLevel().isMoreSpecificThan(Level.INFO)
                    && event.getLoggerName().matches("io.github.mysqlexactlyonce.*|com.zaxxer.*")) {
                ownLines.add(line);
            }
            if (event.getLevel().isMoreSpecificThan(Level.WARN)
                    && !event.getLoggerName().startsWith("org.apache.")) {
                warnings.add(line);
            }
        }
    };

    LogWatch() {
        appender.start();
        root.addAppender(appender);
    }

    void includeDebug() {
        root.getContext()
                .getConfiguration()
                .getLoggers()
                .forEach((name, logger) -> levels.put(name, logger.getLevel()));
        Configurator.setAllLevels(LogManager.ROOT_LOGGER_NAME, Level.DEBUG);
    }

    /** Whether one entry, which starts with its level, holds all these parts. */
    boolean has(String... parts) {
        return lines.stream().anyMatch(line -> Arrays.stream(parts).allMatch(line::contains));
    }

    /** Of the connector and its libraries, errors included. */
    List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** What the connector and its pool log at Flink's default level, once {@link #includeDebug} lets it through. */
    List<String> ownLines() {
        return List.copyOf(ownLines);
    }

    @Override
    public void close() {
        root.removeAppender(appender);
        Configurator.setLevel(levels);
    }
}
