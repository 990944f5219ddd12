package dev.klamm.config;

import java.util.Map;
import java.util.Optional;

/** Finds the value of each setting for one topic: its own, or else the broker's. */
record TopicValues(BrokerConfig broker, Map<String, String> overrides) {
    <T> T get(TopicSetting<T> setting) {
        return own(setting).orElseGet(() -> setting.inheritedFrom(broker));
    }

    <T> Optional<T> own(TopicSetting<T> setting) {
        try {
            return Optional.ofNullable(overrides.get(setting.key()))
                    .map(text -> setting.setting().type().parse(text.strip()));
        } catch (IllegalArgumentException unreadable) {
            return Optional.empty();
        }
    }

    /** The older limit on both directions applies to whichever direction has none of its own. */
    long timestampLimitMs(TopicSetting<Long> direction) {
        long limitMs = get(direction);
        return limitMs == Long.MAX_VALUE ? get(TopicSettings.MESSAGE_TIMESTAMP_DIFFERENCE_MAX_MS) : limitMs;
    }
}
