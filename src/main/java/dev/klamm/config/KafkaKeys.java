package dev.klamm.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;

/** The broker keys of Kafka 3.9, and those that 4.4 adds for groups, with Kafka's defaults. Only read when a key is not
 * in {@link Settings}. */
public final class KafkaKeys {
    static final String DOC = "Accepted for compatibility with Kafka. It has no effect.";

    private static final class Table {
        static final Map<String, Setting<String>> SINCE_KAFKA_4 = read("kafka-4-keys.txt");
        static final Map<String, Setting<String>> BY_KEY = read("kafka-keys.txt");

        static {
            BY_KEY.putAll(SINCE_KAFKA_4);
        }
    }

    private KafkaKeys() {}

    /** Whether the key is Klamm's or Kafka's. */
    public static boolean isKnown(String key) {
        return Settings.named(key).isPresent() || Table.BY_KEY.containsKey(key);
    }

    static Optional<Setting<String>> named(String key) {
        return Optional.ofNullable(Table.BY_KEY.get(key));
    }

    static boolean isSinceKafka4(String key) {
        return Table.SINCE_KAFKA_4.containsKey(key);
    }

    /** Every broker key that we know, in order: ours, and those of Kafka that have no effect. */
    static Collection<Setting<?>> withOurs() {
        Map<String, Setting<?>> all = new TreeMap<>(Table.BY_KEY);
        Settings.all().forEach(setting -> all.put(setting.key(), setting));
        return Collections.unmodifiableCollection(all.values());
    }

    private static Map<String, Setting<String>> read(String resource) {
        Map<String, Setting<String>> keys = new TreeMap<>();
        try (InputStream table = requireNonNull(KafkaKeys.class.getResourceAsStream(resource))) {
            for (String line : new String(table.readAllBytes(), UTF_8).lines().toList()) {
                if (!line.startsWith("#")) {
                    String[] columns = line.split(" ", 3);
                    String key = columns[0];
                    ValueType<String> type = ValueType.text(ConfigDef.Type.valueOf(columns[1]));
                    keys.put(
                            key,
                            columns.length == 2
                                    ? Setting.optional(key, type, DOC)
                                    : Setting.of(key, type, columns[2].substring(1), DOC));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return keys;
    }
}
