package dev.klamm.network;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.OpenFileLimit;
import dev.klamm.config.Settings;
import io.netty.util.internal.PlatformDependent;

/** The limits, cut down to what this process can afford: it must not run out before it reaches one. */
final class Means {
    /** For jars, ZooKeeper, other brokers, the dashboard and the spare seats. */
    private static final int OTHER_FILES = 1024;

    private Means() {}

    static long requestMemoryBytes(BrokerConfig config) {
        long configured = config.get(Settings.QUEUED_MAX_REQUEST_BYTES);
        return Math.min(configured > 0 ? configured : Long.MAX_VALUE, PlatformDependent.maxDirectMemory() / 4);
    }

    static int maxRequestBytes(BrokerConfig config) {
        return (int) Math.min(config.get(Settings.SOCKET_REQUEST_MAX_BYTES), PlatformDependent.maxDirectMemory() / 4);
    }

    static long stalledBytes(BrokerConfig config) {
        return Math.min(config.get(Settings.CONNECTIONS_MAX_STALLED_BYTES), PlatformDependent.maxDirectMemory() / 8);
    }

    /** A log that cannot open a file fails, so sockets leave the logs their share. */
    static int maxSockets(BrokerConfig config) {
        int files = OpenFileLimit.read().orElse(Integer.MAX_VALUE);
        return (int) Math.max(files / 2, (long) files - config.get(Settings.LOG_MAX_OPEN_FILES) - OTHER_FILES);
    }
}
