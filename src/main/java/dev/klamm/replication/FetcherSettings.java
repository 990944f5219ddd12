package dev.klamm.replication;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.loop.Backoff;
import dev.klamm.partition.throttle.ReplicationThrottles;

/** How followers fetch. */
record FetcherSettings(
        int minBytes,
        int partitionMaxBytes,
        int responseMaxBytes,
        int maxWaitMs,
        int maxBackoffMs,
        int timeoutMs,
        ReplicationThrottles.Side throttles) {
    private static final int FIRST_BACKOFF_MS = 5;

    static FetcherSettings of(BrokerConfig config, ReplicationThrottles throttles) {
        return new FetcherSettings(
                config.get(Settings.REPLICA_FETCH_MIN_BYTES),
                config.get(Settings.REPLICA_FETCH_MAX_BYTES),
                config.get(Settings.REPLICA_FETCH_RESPONSE_MAX_BYTES),
                config.get(Settings.REPLICA_FETCH_WAIT_MAX_MS),
                config.get(Settings.REPLICA_FETCH_BACKOFF_MS),
                config.get(Settings.REPLICA_SOCKET_TIMEOUT_MS),
                throttles.follower());
    }

    /** Short at first: in a failover, a follower often gets its LeaderAndIsr a moment before the new leader does. */
    long backoffMs(int failuresInARow) {
        return Backoff.delayMs(FIRST_BACKOFF_MS, maxBackoffMs, failuresInARow);
    }
}
