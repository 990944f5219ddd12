package dev.klamm.group.common;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.GroupOverrides;
import dev.klamm.config.Settings;
import dev.klamm.group.consumer.ConsumerGroupConfig;
import java.util.concurrent.TimeUnit;

/** The broker's settings for groups, and those of single groups. */
public record GroupConfig(
        int minSessionTimeoutMs,
        int maxSessionTimeoutMs,
        int initialRebalanceDelayMs,
        int maxSize,
        long retentionMs,
        long retentionCheckIntervalMs,
        ConsumerGroupConfig consumer,
        GroupOverrides overrides) {

    public static GroupConfig of(GroupOverrides overrides) {
        BrokerConfig config = overrides.broker();
        return new GroupConfig(
                config.get(Settings.GROUP_MIN_SESSION_TIMEOUT_MS),
                config.get(Settings.GROUP_MAX_SESSION_TIMEOUT_MS),
                config.groupInitialRebalanceDelayMs(),
                config.get(Settings.GROUP_MAX_SIZE),
                TimeUnit.MINUTES.toMillis(config.get(Settings.OFFSETS_RETENTION_MINUTES)),
                config.get(Settings.OFFSETS_RETENTION_CHECK_INTERVAL_MS),
                ConsumerGroupConfig.of(overrides),
                overrides);
    }
}
