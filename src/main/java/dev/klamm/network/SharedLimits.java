package dev.klamm.network;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.OpenFileLimit;
import dev.klamm.config.Settings;
import dev.klamm.network.limit.ConnectionQuotas;
import dev.klamm.network.limit.HugeRequestMemory;
import dev.klamm.peer.BrokerSecrets;
import dev.klamm.quota.ClientQuotaManager;
import io.netty.util.internal.PlatformDependent;
import java.util.function.Predicate;

/**
 * The limits that all connections of a broker share, whatever their listener and their event loop. Each is capped so
 * that the process cannot run out of memory or file descriptors before it is reached.
 *
 * @param secrets by which a connection proves to be a broker's
 * @param brokers whether a connection has a broker's rights
 */
record SharedLimits(
        ClientQuotaManager quotas,
        ConnectionQuotas connectionQuotas,
        HugeRequestMemory hugeRequestMemory,
        BrokerSecrets secrets,
        Predicate<ClientConnection> brokers) {
    /** File descriptors reserved for jars, ZooKeeper, other brokers, the dashboard and the spare connections. */
    private static final int OTHER_FILES = 1024;

    static SharedLimits of(
            BrokerConfig config,
            ClientQuotaManager quotas,
            BrokerSecrets secrets,
            Predicate<ClientConnection> brokers) {
        var connectionQuotas = new ConnectionQuotas(config, quotas, maxSockets(config));
        return new SharedLimits(
                quotas, connectionQuotas, new HugeRequestMemory(requestMemoryBytes(config)), secrets, brokers);
    }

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

    /** Reserves file descriptors for the logs, since a log that cannot open a file fails. */
    private static int maxSockets(BrokerConfig config) {
        int files = OpenFileLimit.read().orElse(Integer.MAX_VALUE);
        return (int) Math.max(files / 2, (long) files - config.get(Settings.LOG_MAX_OPEN_FILES) - OTHER_FILES);
    }
}
