package dev.klamm.config;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The settings that single groups override, as this broker last read them. One thread writes, and any may read. */
public final class GroupOverrides {
    private final BrokerConfig broker;
    private final Map<String, Map<String, Object>> byGroup = new ConcurrentHashMap<>();

    public GroupOverrides(BrokerConfig broker) {
        this.broker = broker;
    }

    public BrokerConfig broker() {
        return broker;
    }

    /** The value in force for the group. It may change at any time, and is cheap enough to read for each request. */
    @SuppressWarnings("unchecked") // It was parsed by the type of this setting.
    public <T> T get(String groupId, PerGroupSetting<T> setting) {
        T own = (T) byGroup.getOrDefault(groupId, Map.of()).get(setting.key());
        return own == null ? setting.inheritedFrom(broker) : own;
    }

    /** Replaces all of the group's own values. */
    public void set(String groupId, Map<String, String> stored) {
        Map<String, Object> parsed = new HashMap<>();
        stored.forEach((key, text) -> PerGroupSettings.named(key)
                .ifPresent(known -> parsed.put(key, known.setting().type().parse(text))));
        byGroup.compute(groupId, (id, earlier) -> parsed.isEmpty() ? null : parsed);
    }
}
