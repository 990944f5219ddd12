package dev.klamm.config;

import java.util.List;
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
    public <T> T get(String groupId, PerGroupSetting<T> setting) {
        return OwnGroupValues.valueOf(byGroup.getOrDefault(groupId, Map.of()), setting, broker);
    }

    /** Replaces all of the group's own values. Returns a sentence for each that cannot be applied as it is. */
    public List<String> set(String groupId, Map<String, String> stored) {
        OwnGroupValues own = OwnGroupValues.of(broker, stored);
        byGroup.compute(groupId, (id, earlier) -> own.byKey().isEmpty() ? null : Map.copyOf(own.byKey()));
        return own.faults();
    }
}
