package dev.klamm.capacity;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Setting;
import dev.klamm.config.Settings;

/** The kinds of state that are limited. docs/operations.md has the measured costs from which the defaults follow. */
public enum Limit {
    PRODUCER_IDS(
            Settings.MAX_PRODUCER_IDS,
            3072,
            "producer ids",
            "producers",
            "reuse producers or lower producer.id.expiration.ms"),
    TRANSACTIONAL_IDS(
            Settings.MAX_TRANSACTIONAL_IDS,
            4096,
            "transactional ids",
            "transactional ids",
            "reuse ids or lower transactional.id.expiration.ms"),
    GROUPS(Settings.MAX_GROUPS, 2048, "groups", "groups", "delete unused groups or lower offsets.retention.minutes"),
    GROUP_BYTES(
            Settings.MAX_GROUPS_BYTES,
            2,
            "bytes of groups and offsets",
            "groups",
            "delete unused groups or lower offsets.retention.minutes"),
    SHARE_STATE_BYTES(
            Settings.MAX_SHARE_STATE_BYTES,
            8,
            "bytes of share groups' state",
            "share partitions",
            "or delete unused share groups"),
    SCHEMA_VERSIONS(
            Settings.MAX_SCHEMA_VERSIONS, 4096, "versions of schemas", "schemas", "or delete unused ones permanently"),
    SCHEMA_BYTES(
            Settings.MAX_SCHEMA_REGISTRY_BYTES, 4, "bytes of schemas", "schemas", "or delete unused ones permanently");

    /** The heap reserved for a broker with no clients, and for the requests in flight. */
    private static final long BASE_HEAP_BYTES = 32L << 20;

    @SuppressWarnings("ImmutableEnumChecker") // A setting never changes, though no annotation says so.
    private final Setting<Long> setting;

    private final long heapBytesPerUnit;
    private final String units;
    private final String newEntries;
    private final String advice;

    Limit(Setting<Long> setting, long heapBytesPerUnit, String units, String newEntries, String advice) {
        this.setting = setting;
        this.heapBytesPerUnit = heapBytesPerUnit;
        this.units = units;
        this.newEntries = newEntries;
        this.advice = advice;
    }

    /** The maximum heap less a base reserve, from which the default limits are computed. It is not the unused heap. */
    public static long heapBytesForLimits() {
        long maxBytes = Runtime.getRuntime().maxMemory();
        return Math.max(maxBytes - BASE_HEAP_BYTES, maxBytes / 4);
    }

    /** The name of the setting. */
    public String key() {
        return setting.key();
    }

    /** The configured value, or else what this much heap allows. */
    public long valueFor(BrokerConfig config, long heapBytes) {
        return config.find(setting).orElse(heapBytes / heapBytesPerUnit);
    }

    /** A message with the usage, its consequence and the fix. */
    public String describe(String broker, long used, long max) {
        String consequence =
                used >= max ? "so it refuses new " + newEntries : "at which it will refuse new " + newEntries;
        return broker + " holds " + used + " " + units + ", and " + key() + " is " + max + ", " + consequence
                + ". Give it more heap, raise the setting, " + advice + ".";
    }
}
