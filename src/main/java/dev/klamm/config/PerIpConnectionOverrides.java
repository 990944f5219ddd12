package dev.klamm.config;

import java.util.LinkedHashMap;
import java.util.Map;

/** Reads {@code max.connections.per.ip.overrides}. */
public final class PerIpConnectionOverrides {
    private PerIpConnectionOverrides() {}

    /** By host. An IPv6 address may stand with or without brackets. */
    public static Map<String, Integer> parse(String text) {
        Map<String, Integer> limits = new LinkedHashMap<>();
        for (String item : ValueType.LIST.parse(text)) {
            int colon = item.lastIndexOf(':');
            if (colon < 1) {
                throw new IllegalArgumentException("An item has no host, or no count.");
            }
            limits.put(
                    item.substring(0, colon).strip(),
                    ValueType.intFrom(0).parse(item.substring(colon + 1).strip()));
        }
        return limits;
    }

    static void check(ParsedConfig config) {
        Setting<String> overrides = Settings.MAX_CONNECTIONS_PER_IP_OVERRIDES;
        Map<String, Integer> limits;
        try {
            limits = parse(config.get(overrides));
        } catch (IllegalArgumentException e) {
            throw config.refuse(overrides, "is not valid", "Write host:count,... as in 192.0.2.7:200,gateway:1000.");
        }
        if (limits.isEmpty() && config.get(Settings.MAX_CONNECTIONS_PER_IP) == 0) {
            throw config.refuse(
                    Settings.MAX_CONNECTIONS_PER_IP,
                    "lets nobody in",
                    "Raise it, or name those who may connect in " + overrides + ".");
        }
    }
}
