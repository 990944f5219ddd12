package dev.klamm.config;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;

/**
 * A setting that each topic may override.
 *
 * @param synonyms the broker settings that give it a value where the topic does not; the first with a value wins
 */
public record TopicSetting<T>(Setting<T> setting, List<Synonym> synonyms) {
    /** A broker setting, whose unit is {@code scale} times that of the topic setting. */
    public record Synonym(Setting<?> setting, long scale) {}

    /** Takes the type, the default and the meaning of the broker setting. */
    static <T> TopicSetting<T> inheriting(String key, Setting<T> broker) {
        Setting<T> setting =
                Setting.of(key, broker.type(), broker.defaultValue().orElseThrow(), broker.doc());
        return new TopicSetting<>(setting, List.of(new Synonym(broker, 1)));
    }

    static <T> TopicSetting<T> of(String key, ValueType<T> type, T defaultValue, String doc, Synonym... synonyms) {
        return new TopicSetting<>(Setting.of(key, type, defaultValue, doc), List.of(synonyms));
    }

    public String key() {
        return setting.key();
    }

    /** The value for a topic that has none of its own. */
    public T inheritedFrom(BrokerConfig broker) {
        for (Synonym synonym : synonyms) {
            Optional<?> value = broker.find(synonym.setting());
            if (value.isPresent()) {
                return convert(value.get(), synonym);
            }
        }
        return setting.defaultValue().orElseThrow();
    }

    @SuppressWarnings("unchecked") // A synonym has the type of its setting, or counts the same time in a coarser unit.
    private T convert(Object value, Synonym synonym) {
        if (setting.type().kind() != ConfigDef.Type.LONG) {
            return (T) value;
        }
        T scaled = (T) Long.valueOf(((Number) value).longValue() * synonym.scale());
        // Any negative time means "no limit", in whatever unit.
        return setting.type().allowed().test(scaled) ? scaled : (T) Long.valueOf(-1);
    }
}
