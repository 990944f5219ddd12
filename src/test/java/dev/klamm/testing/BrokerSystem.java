package dev.klamm.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** A broker implementation that tests and the benchmark run as processes: a build of Klamm or a release of Kafka. */
public interface BrokerSystem {
    /** Deleted topics free their disk at once, not after a minute. No measured path depends on it. */
    String PROMPT_DELETION = "log.segment.delete.delay.ms=100";

    String name();

    /** The directory for this system's process output and data. */
    default Path directoryIn(Path parent) {
        return parent.resolve(name().toLowerCase(Locale.ROOT).replace(' ', '-'));
    }

    /** The same system, configured so that a single broker flushes each {@code acks=all} write before it responds. */
    BrokerSystem flushing();

    /** Writes a cluster's configuration into an empty directory, and starts nothing. */
    ProcessCluster prepare(Path directory, int brokers) throws IOException;

    /** Prepares a single broker with an additional TLS listener. */
    ProcessCluster prepare(Path directory, TlsTestListener tls) throws IOException;
}
