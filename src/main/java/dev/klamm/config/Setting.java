package dev.klamm.config;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** One row of the table of settings. Each key of the table has one instance, so identity is equality. */
public final class Setting<T> {
    /** Whether the setting can change dynamically, and at which level. Read such a setting from {@link LiveConfig}. */
    public enum Scope {
        READ_ONLY,
        PER_BROKER,
        CLUSTER_WIDE
    }

    private final String key;
    private final ValueType<T> type;
    private final @Nullable T defaultValue;
    private final @Nullable String defaultText;
    private final String doc;
    private final Scope scope;

    private Setting(String key, ValueType<T> type, @Nullable String defaultText, String doc, Scope scope) {
        this.key = key;
        this.type = type;
        this.defaultText = defaultText;
        this.defaultValue = defaultText == null ? null : type.parse(defaultText);
        this.doc = doc;
        this.scope = scope;
    }

    static <T> Setting<T> of(String key, ValueType<T> type, T defaultValue, String doc) {
        return new Setting<>(key, type, textOf(defaultValue), doc, Scope.READ_ONLY);
    }

    /** A setting with no default, read with {@link BrokerConfig#find}. */
    static <T> Setting<T> optional(String key, ValueType<T> type, String doc) {
        return new Setting<>(key, type, null, doc, Scope.READ_ONLY);
    }

    /** As {@link #of}, for a setting that may change dynamically, for one broker or for all. */
    static <T> Setting<T> dynamic(String key, ValueType<T> type, T defaultValue, String doc) {
        return new Setting<>(key, type, textOf(defaultValue), doc, Scope.CLUSTER_WIDE);
    }

    static <T> Setting<T> dynamicOptional(String key, ValueType<T> type, String doc) {
        return new Setting<>(key, type, null, doc, Scope.CLUSTER_WIDE);
    }

    Setting<T> perBroker() {
        return new Setting<>(key, type, defaultText, doc, Scope.PER_BROKER);
    }

    /** The same setting for one listener. */
    Setting<T> withKey(String prefixedKey) {
        return new Setting<>(prefixedKey, type, defaultText, doc, scope);
    }

    public String key() {
        return key;
    }

    public ValueType<T> type() {
        return type;
    }

    public Optional<T> defaultValue() {
        return Optional.ofNullable(defaultValue);
    }

    public Optional<String> defaultText() {
        return Optional.ofNullable(defaultText);
    }

    public String doc() {
        return doc;
    }

    public Scope scope() {
        return scope;
    }

    /** Whether the value must stay out of logs, messages and responses. */
    public boolean sensitive() {
        return type.kind() == ConfigDef.Type.PASSWORD;
    }

    @Override
    public String toString() {
        return key;
    }

    /** A value as it would be written in a file. */
    static String textOf(Object value) {
        return value instanceof List<?> items
                ? items.stream().map(String::valueOf).collect(Collectors.joining(","))
                : value.toString();
    }
}
