package dev.klamm.config;

import dev.klamm.config.PerGroupSettings.Liveness;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A group's stored values, as this broker applies them. They were valid for the broker that stored them, whose bounds or
 * release may have been different, and a znode can be edited by hand.
 *
 * @param byKey each of its setting's type, and within this broker's bounds
 * @param faults a sentence for each stored value that is not applied as it is
 */
record OwnGroupValues(Map<String, Object> byKey, List<String> faults) {
    static OwnGroupValues of(BrokerConfig broker, Map<String, String> stored) {
        OwnGroupValues own = parse(broker, stored);
        for (Liveness pair : PerGroupSettings.LIVENESS) {
            List<String> keys = List.of(pair.heartbeat().key(), pair.session().key());
            if (!own.heartbeatsInTime(pair, broker)) {
                keys.forEach(own.byKey::remove);
                own.faults.add(
                        keys.get(0) + " is not below " + keys.get(1) + ", so the broker's values apply to both.");
            }
        }
        return own;
    }

    /** Takes each value on its own, without the checks across settings. */
    static OwnGroupValues parse(BrokerConfig broker, Map<String, String> stored) {
        var own = new OwnGroupValues(new HashMap<>(), new ArrayList<>());
        stored.forEach((key, text) -> PerGroupSettings.named(key).ifPresent(known -> own.add(known, text, broker)));
        return own;
    }

    /** True for a group that has neither value, since the broker's own pair was checked at its start. */
    boolean heartbeatsInTime(Liveness pair, BrokerConfig broker) {
        boolean hasOwn = byKey.containsKey(pair.heartbeat().key())
                || byKey.containsKey(pair.session().key());
        return !hasOwn || valueOf(byKey, pair.heartbeat(), broker) < valueOf(byKey, pair.session(), broker);
    }

    @SuppressWarnings("unchecked") // It was parsed by the type of this setting.
    static <T> T valueOf(Map<String, Object> own, PerGroupSetting<T> setting, BrokerConfig broker) {
        T value = (T) own.get(setting.key());
        return value == null ? setting.inheritedFrom(broker) : value;
    }

    private void add(PerGroupSetting<?> setting, String text, BrokerConfig broker) {
        try {
            Object parsed = setting.setting().type().parse(text.strip());
            Object clamped = setting.clamp(parsed, broker);
            byKey.put(setting.key(), clamped);
            if (!clamped.equals(parsed)) {
                faults.add(setting.key() + " is beyond this broker's bounds, so " + clamped + " applies.");
            }
        } catch (IllegalArgumentException invalid) {
            faults.add(setting.key() + " is ignored, since it is not "
                    + setting.setting().type().expected() + ".");
        }
    }
}
