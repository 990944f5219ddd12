package dev.klamm.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** One of the systems that are compared. */
public interface BrokerSystem {
    /** Deleted topics free their disk at once, not after a minute. No measured path depends on it. */
    String PROMPT_DELETION = "log.segment.delete.delay.ms=100";

    String name();

    /** Where its logs and data go. */
    default Path directoryIn(Path parent) {
        return parent.resolve(name().toLowerCase(Locale.ROOT).replace(' ', '-'));
    }

    /** The same system, with a lone broker that flushes each write before it answers {@code acks=all}. */
    BrokerSystem flushing();

    /** Lays out a cluster in an empty directory, and starts nothing. */
    ProcessCluster prepare(Path directory, int brokers) throws IOException;

    /** The same for a single broker with a second listener. */
    ProcessCluster prepare(Path directory, TlsTestListener tls) throws IOException;
}
