package dev.klamm.admin;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import dev.klamm.config.DescribedSetting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.slf4j.LoggerFactory;

/** The levels of this process's loggers. As in Kafka, a change is not stored, and ends with the process. */
final class LogLevels {
    private static final String ROOT = "root";

    /** Logback has nothing above ERROR, so FATAL maps to OFF. */
    private static final String FATAL = "FATAL";

    private static final List<String> LEVELS = List.of("TRACE", "DEBUG", "INFO", "WARN", "ERROR", FATAL);

    /** Each changed logger's original level. Empty if it inherited its parent's. */
    private final Map<String, Optional<Level>> original = new HashMap<>();

    List<DescribedSetting> describe() {
        return loggers().getLoggerList().stream()
                .map(logger -> DescribedSetting.ofLogger(
                        logger.getName().equals(Logger.ROOT_LOGGER_NAME) ? ROOT : logger.getName(),
                        logger.getEffectiveLevel().equals(Level.OFF)
                                ? FATAL
                                : logger.getEffectiveLevel().toString()))
                .toList();
    }

    /** Applies all edits or none. */
    void edit(List<ConfigEdit> edits, boolean validateOnly) {
        edits.forEach(LogLevels::check);
        if (validateOnly) {
            return;
        }
        for (ConfigEdit edit : edits) {
            Logger logger = named(edit.key());
            Optional<Level> before =
                    original.computeIfAbsent(edit.key(), name -> Optional.ofNullable(logger.getLevel()));
            logger.setLevel(
                    edit.operation() == ConfigEdit.Operation.SET
                            ? Level.toLevel(edit.value(), Level.OFF)
                            : before.orElse(null));
        }
    }

    private static void check(ConfigEdit edit) {
        named(edit.key());
        switch (edit.operation()) {
            case SET -> {
                if (!LEVELS.contains(edit.value())) {
                    throw new InvalidConfigurationException(
                            "'" + edit.value() + "' is no level. It must be one of " + String.join(", ", LEVELS) + ".");
                }
            }
            case DELETE -> {
                if (edit.key().equals(ROOT)) {
                    throw new InvalidRequestException("The root logger needs a level. Set another instead.");
                }
            }
            case APPEND, SUBTRACT -> throw new InvalidRequestException("A level is no list. Use SET or DELETE.");
        }
    }

    private static Logger named(String name) {
        Logger logger = loggers().exists(name.equals(ROOT) ? Logger.ROOT_LOGGER_NAME : name);
        if (logger == null) {
            throw new InvalidConfigurationException("There is no logger " + name
                    + ". Describe the broker's loggers, or use dev.klamm for all of its own.");
        }
        return logger;
    }

    private static LoggerContext loggers() {
        return (LoggerContext) LoggerFactory.getILoggerFactory();
    }
}
