package dev.klamm.config;

import org.jspecify.annotations.Nullable;

/**
 * A setting that each group may override: one key of the GROUP resource in the config requests.
 *
 * @param inherited the broker setting that gives it a value where the group does not
 * @param min the broker setting that bounds a group's own value, as {@code max} does
 */
public record PerGroupSetting<T>(
        Setting<T> setting,
        @Nullable Setting<T> inherited,
        @Nullable Setting<Integer> min,
        @Nullable Setting<Integer> max) {
    static <T> PerGroupSetting<T> of(String key, ValueType<T> type, T defaultValue, String doc) {
        return new PerGroupSetting<>(Setting.of(key, type, defaultValue, doc), null, null, null);
    }

    /** Its key is that of the broker setting, without {@code group.} in front. */
    static <T> PerGroupSetting<T> inheriting(Setting<T> broker, ValueType<T> type) {
        String key = broker.key().substring("group.".length());
        return new PerGroupSetting<>(
                Setting.of(key, type, broker.defaultValue().orElseThrow(), broker.doc()), broker, null, null);
    }

    PerGroupSetting<T> between(@Nullable Setting<Integer> least, Setting<Integer> most) {
        return new PerGroupSetting<>(setting, inherited, least, most);
    }

    public String key() {
        return setting.key();
    }

    /** The value for a group that has none of its own. */
    public T inheritedFrom(BrokerConfig broker) {
        return inherited == null ? setting.defaultValue().orElseThrow() : broker.get(inherited);
    }
}
