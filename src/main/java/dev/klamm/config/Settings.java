package dev.klamm.config;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The table of broker settings, with one interface per area. A constant's name is its key in capitals.
 *
 * <p>Declaring a constant is all it takes to add a setting. A Kafka key with no constant is accepted with a notice that
 * it has no effect, so a constant that nothing reads must be deleted.
 */
public final class Settings
        implements NodeSettings,
                NetworkSettings,
                SecuritySettings,
                LimitSettings,
                ZooKeeperSecuritySettings,
                LogSettings,
                RetentionSettings,
                ReplicationSettings,
                GroupSettings,
                ShareGroupSettings,
                ShareStateSettings,
                StreamsGroupSettings,
                TelemetrySettings,
                TierSettings,
                RegistrySettings,
                AclSettings,
                DelegationTokenSettings,
                TransactionSettings {
    private static final Map<String, Setting<?>> BY_KEY = new TreeMap<>();

    static {
        for (Setting<?> setting : declaredIn(Settings.class, Setting.class)) {
            BY_KEY.put(setting.key(), setting);
        }
    }

    private Settings() {}

    /** In the order of their keys. */
    public static Collection<Setting<?>> all() {
        return Collections.unmodifiableCollection(BY_KEY.values());
    }

    public static Optional<Setting<?>> named(String key) {
        Setting<?> setting = BY_KEY.get(key);
        return setting != null ? Optional.of(setting) : ListenerSettings.named(key);
    }

    /** The public constants of a table, inherited ones included, that are of the given type. */
    static <T> List<T> declaredIn(Class<?> table, Class<T> type) {
        List<T> constants = new ArrayList<>();
        for (Field field : table.getFields()) {
            try {
                if (field.getType() == type) {
                    constants.add(type.cast(field.get(null)));
                }
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("The table's own package cannot read " + field, e);
            }
        }
        return constants;
    }
}
