package dev.klamm.cli;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LogbackServiceProvider;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/** Gives SLF4J a logback configured by {@link LogbackSetup}. Logback's own discovery would cost 5% of a start. */
public final class LoggingProvider implements SLF4JServiceProvider {
    private final LoggerContext loggers = new LoggerContext();
    private final IMarkerFactory markers = new BasicMarkerFactory();
    private final MDCAdapter diagnostics = new LogbackMDCAdapter();

    /** Call this before anything logs. It changes nothing that the user has configured for logback or SLF4J. */
    static void install() {
        if (System.getProperty(LogbackSetup.FILE_PROPERTY) == null) {
            System.getProperties().putIfAbsent("slf4j.provider", LoggingProvider.class.getName());
            System.getProperties().putIfAbsent("slf4j.internal.verbosity", "WARN");
        }
    }

    @Override
    public void initialize() {
        loggers.setMDCAdapter(diagnostics);
        new LogbackSetup().configure(loggers);
        loggers.start();
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return loggers;
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return markers;
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return diagnostics;
    }

    @Override
    public String getRequestedApiVersion() {
        return LogbackServiceProvider.REQUESTED_API_VERSION;
    }
}
