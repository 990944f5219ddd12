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

    /** The nearest value that the broker's bounds allow. */
    Object clamp(Object own, BrokerConfig broker) {
        return own instanceof Integer number ? Math.max(least(broker), Math.min(most(broker), number)) : own;
    }

    /** Completes the sentence "It must be ...". */
    String expected(BrokerConfig broker) {
        return max == null
                ? setting.type().expected()
                : "a whole number from %d to %d, as %s"
                        .formatted(
                                least(broker),
                                most(broker),
                                min == null ? max + " says" : min + " and " + max + " say");
    }

    /** Where only one bound is set, and lies beyond the other's default, that default gives way. */
    private int least(BrokerConfig broker) {
        return min == null ? 0 : Math.min(broker.get(min), most(broker));
    }

    private int most(BrokerConfig broker) {
        if (max == null) {
            return Integer.MAX_VALUE;
        }
        return min != null && broker.sourceOf(max) == SettingSource.DEFAULT
                ? Math.max(broker.get(min), broker.get(max))
                : broker.get(max);
    }
}
