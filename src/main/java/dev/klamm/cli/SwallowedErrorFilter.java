package dev.klamm.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import dev.klamm.loop.UnexpectedErrors;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;

/**
 * Stops the broker when a library's thread has caught an {@link Error}. ZooKeeper's threads and Netty's event loops log
 * it and continue, and offer no callback for it. A turbo filter sees the log call even where the logger is off.
 */
final class SwallowedErrorFilter extends TurboFilter {
    /** Netty's pipelines are left out, since a failure there ends only one connection. */
    private static final List<String> LOGGERS =
            List.of("org.apache.zookeeper.", "org.apache.curator.", "io.netty.util.concurrent.");

    @Override
    public FilterReply decide(
            @Nullable Marker marker,
            Logger logger,
            Level level,
            @Nullable String format,
            @Nullable Object @Nullable [] arguments,
            @Nullable Throwable thrown) {
        Object cause =
                thrown == null && arguments != null && arguments.length > 0 ? arguments[arguments.length - 1] : thrown;
        if (cause instanceof Error error
                && level.isGreaterOrEqual(Level.WARN)
                && LOGGERS.stream().anyMatch(logger.getName()::startsWith)) {
            UnexpectedErrors.stopBroker(error);
        }
        return FilterReply.NEUTRAL;
    }
}
