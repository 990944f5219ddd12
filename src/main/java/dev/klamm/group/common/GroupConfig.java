package dev.klamm.group.common;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.group.consumer.ConsumerGroupConfig;
import java.util.concurrent.TimeUnit;

/** The broker settings that groups use. */
public record GroupConfig(
        int minSessionTimeoutMs,
        int maxSessionTimeoutMs,
        int initialRebalanceDelayMs,
        int maxSize,
        long retentionMs,
        long retentionCheckIntervalMs,
        ConsumerGroupConfig consumer) {

    public static GroupConfig of(BrokerConfig config) {
        return new GroupConfig(
                config.get(Settings.GROUP_MIN_SESSION_TIMEOUT_MS),
                config.get(Settings.GROUP_MAX_SESSION_TIMEOUT_MS),
                config.groupInitialRebalanceDelayMs(),
                config.get(Settings.GROUP_MAX_SIZE),
                TimeUnit.MINUTES.toMillis(config.get(Settings.OFFSETS_RETENTION_MINUTES)),
                config.get(Settings.OFFSETS_RETENTION_CHECK_INTERVAL_MS),
                ConsumerGroupConfig.of(config));
    }
}
