package dev.klamm.api.admin;

import dev.klamm.config.DescribedSetting;

/** The protocol's ids for where a value comes from. */
final class ConfigSources {
    private static final byte DYNAMIC_TOPIC_CONFIG = 1;
    private static final byte DYNAMIC_BROKER_CONFIG = 2;
    private static final byte DYNAMIC_DEFAULT_BROKER_CONFIG = 3;
    private static final byte STATIC_BROKER_CONFIG = 4;
    private static final byte DEFAULT_CONFIG = 5;
    private static final byte DYNAMIC_BROKER_LOGGER_CONFIG = 6;

    private ConfigSources() {}

    static byte idOf(DescribedSetting.Level level) {
        return switch (level) {
            case TOPIC -> DYNAMIC_TOPIC_CONFIG;
            case LIVE_BROKER -> DYNAMIC_BROKER_CONFIG;
            case LIVE_CLUSTER -> DYNAMIC_DEFAULT_BROKER_CONFIG;
            case LOGGER -> DYNAMIC_BROKER_LOGGER_CONFIG;
            case BROKER -> STATIC_BROKER_CONFIG;
            case DEFAULT -> DEFAULT_CONFIG;
        };
    }
}
