package dev.klamm.config;

/** Where the value of a broker setting comes from. Each wins over those before it. */
public enum SettingSource {
    DEFAULT,
    FILE,
    ENVIRONMENT,
    FLAG,
    /** Set for all brokers while they run. */
    LIVE_CLUSTER,
    /** Set for this broker while it runs. */
    LIVE_BROKER
}
