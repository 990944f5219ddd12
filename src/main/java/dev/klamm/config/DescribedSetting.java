package dev.klamm.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The value of a setting as it is shown to clients, with the layers from which it could have come.
 *
 * @param value empty where there is none, and for a secret
 * @param layers those that have a value, the one in force first
 */
public record DescribedSetting(Setting<?> setting, Optional<String> value, List<Layer> layers) {
    /** Kafka lists these only while they are set, and tools take their absence to mean that a throttle is gone. */
    private static final Set<Setting<?>> THROTTLES = Set.of(
            Settings.LEADER_REPLICATION_THROTTLED_RATE,
            Settings.FOLLOWER_REPLICATION_THROTTLED_RATE,
            Settings.REPLICA_ALTER_LOG_DIRS_IO_MAX_BYTES_PER_SECOND);

    public enum Level {
        TOPIC,
        GROUP,
        CLIENT_METRICS,
        LIVE_BROKER,
        LIVE_CLUSTER,
        /** The file, a variable or a flag. */
        BROKER,
        DEFAULT,
        LOGGER
    }

    public record Layer(String key, Optional<String> value, Level level) {}

    public Level level() {
        return layers.isEmpty() ? Level.DEFAULT : layers.get(0).level();
    }

    /** Whether the value is withheld, for its type or because it comes from a config provider. */
    public boolean sensitive() {
        return setting.sensitive() || (value.isEmpty() && !layers.isEmpty());
    }

    /** The same, for a setting whose default depends on the cluster. */
    DescribedSetting withDefault(Number number) {
        Optional<String> text = Optional.of(number.toString());
        List<Layer> replaced = layers.stream()
                .map(layer -> layer.level() == Level.DEFAULT ? new Layer(layer.key(), text, Level.DEFAULT) : layer)
                .toList();
        return new DescribedSetting(setting, level() == Level.DEFAULT ? text : value, replaced);
    }

    /** Every key of Kafka and of Klamm. The broker id is the one in use, which may have been generated. */
    public static List<DescribedSetting> ofBroker(BrokerConfig broker, int brokerId) {
        List<DescribedSetting> described = new ArrayList<>();
        List<Setting<?>> settings = new ArrayList<>(KafkaKeys.withOurs());
        settings.addAll(broker.ofListeners());
        for (Setting<?> setting : settings) {
            List<Layer> layers = layersOf(setting, broker);
            Optional<String> value = layers.stream().findFirst().flatMap(Layer::value);
            if (setting == Settings.GROUP_INITIAL_REBALANCE_DELAY_MS && value.isPresent()) {
                value = Optional.of(Integer.toString(broker.groupInitialRebalanceDelayMs()));
            } else if (setting == Settings.BROKER_ID || setting.key().equals(GivenSettings.NODE_ID)) {
                value = Optional.of(Integer.toString(brokerId));
            }
            var entry = new DescribedSetting(setting, value, layers);
            if (setting == Settings.LOG_MESSAGE_TIMESTAMP_AFTER_MAX_MS) {
                entry = entry.withDefault(new TopicConfigResolver(broker, Map.of()).defaultAheadMs());
            }
            if (entry.level() != Level.DEFAULT || !THROTTLES.contains(setting)) {
                described.add(entry);
            }
        }
        return described;
    }

    public static List<DescribedSetting> ofTopic(BrokerConfig broker, Map<String, String> overrides) {
        TopicConfigResolver values = new TopicConfigResolver(broker, overrides);
        List<DescribedSetting> described = new ArrayList<>();
        for (TopicSetting<?> setting : TopicSettings.all()) {
            boolean notInKafka3 = setting.equals(TopicSettings.SCHEMA_REGISTRY_OWNED)
                    || setting.equals(TopicSettings.ERRORS_DEADLETTERQUEUE_GROUP_ENABLE)
                    || TopicSettings.SCHEMA_VALIDATION.contains(setting);
            if (notInKafka3 && values.own(setting).isEmpty()) {
                continue; // Tools that copy all of a topic's settings to Kafka could not set it there.
            }
            Optional<String> value = Optional.of(Setting.textOf(values.get(setting)));
            List<Layer> layers = new ArrayList<>();
            if (values.own(setting).isPresent()) {
                layers.add(new Layer(setting.key(), value, Level.TOPIC));
            }
            setting.synonyms().forEach(synonym -> layers.addAll(layersOf(synonym.setting(), broker)));
            boolean hidden = !layers.isEmpty() && layers.get(0).value().isEmpty();
            var entry = new DescribedSetting(setting.setting(), hidden ? Optional.empty() : value, List.copyOf(layers));
            boolean ahead = setting.equals(TopicSettings.MESSAGE_TIMESTAMP_AFTER_MAX_MS);
            described.add(ahead ? entry.withDefault(values.defaultAheadMs()) : entry);
        }
        overrides.keySet().stream()
                .filter(key -> key.startsWith(TopicMirror.PREFIX))
                .sorted()
                .map(key -> Setting.optional(key, ValueType.STRING, "Ties the topic to a mirror, which alone sets it."))
                .forEach(setting -> {
                    Layer layer = layer(setting, overrides.getOrDefault(setting.key(), ""), Level.TOPIC);
                    described.add(new DescribedSetting(setting, layer.value(), List.of(layer)));
                });
        return described;
    }

    /** The values that apply on this broker, which for a stored one beyond its bounds is the nearest bound. */
    public static List<DescribedSetting> ofGroup(BrokerConfig broker, Map<String, String> stored) {
        Map<String, Object> own = OwnGroupValues.of(broker, stored).byKey();
        List<DescribedSetting> described = new ArrayList<>();
        for (PerGroupSetting<?> each : PerGroupSettings.all()) {
            Setting<?> inherited = each.inherited();
            List<Layer> beneath = inherited == null
                    ? List.of(layer(each.setting(), each.setting().defaultText().orElseThrow(), Level.DEFAULT))
                    : layersOf(inherited, broker);
            described.add(ofGroup(each.setting(), own.get(each.key()), beneath));
        }
        for (IgnoredGroupSetting each : IgnoredGroupSetting.ALL) {
            List<Layer> beneath = layersOf(KafkaKeys.named(each.brokerKey()).orElseThrow(), broker);
            DescribedSetting entry =
                    ofGroup(each.setting(), stored.get(each.setting().key()), beneath);
            if (!each.internal() || entry.level() != Level.DEFAULT) {
                described.add(entry);
            }
        }
        return described;
    }

    private static DescribedSetting ofGroup(Setting<?> setting, @Nullable Object own, List<Layer> beneath) {
        List<Layer> layers = new ArrayList<>(beneath);
        if (own != null) {
            layers.add(0, layer(setting, Setting.textOf(own).strip(), Level.GROUP));
        }
        return new DescribedSetting(setting, layers.get(0).value(), List.copyOf(layers));
    }

    /** As in Kafka, a default is no layer here. */
    public static List<DescribedSetting> ofClientMetrics(Map<String, String> stored) {
        List<DescribedSetting> described = new ArrayList<>();
        for (Setting<?> setting : ClientMetricsSettings.ALL) {
            Optional<String> own =
                    Optional.ofNullable(stored.get(setting.key())).map(String::strip);
            List<Layer> layers = own.stream()
                    .map(text -> layer(setting, text, Level.CLIENT_METRICS))
                    .toList();
            described.add(new DescribedSetting(setting, own.or(setting::defaultText), layers));
        }
        return described;
    }

    /** Only the keys that are set for all brokers. An unknown key's value is hidden, since it may be a secret. */
    public static List<DescribedSetting> ofCluster(Map<String, String> stored) {
        List<DescribedSetting> described = new ArrayList<>();
        new TreeMap<>(stored).forEach((key, text) -> {
            Setting<?> setting = Settings.named(key)
                    .or(() -> KafkaKeys.named(key))
                    .orElseGet(() -> Setting.optional(key, ValueType.PASSWORD, "Unknown."));
            Layer layer = layer(setting, text, Level.LIVE_CLUSTER);
            described.add(new DescribedSetting(setting, layer.value(), List.of(layer)));
        });
        return described;
    }

    public static DescribedSetting ofLogger(String name, String level) {
        Setting<String> setting = Setting.optional(name, ValueType.STRING, "The level of a logger.")
                .perBroker();
        return new DescribedSetting(setting, Optional.of(level), List.of(layer(setting, level, Level.LOGGER)));
    }

    private static List<Layer> layersOf(Setting<?> setting, BrokerConfig broker) {
        List<Layer> layers = new ArrayList<>();
        Optional.ofNullable(broker.liveValues().broker().get(setting.key()))
                .ifPresent(text -> layers.add(layer(setting, text.strip(), Level.LIVE_BROKER)));
        Optional.ofNullable(broker.liveValues().cluster().get(setting.key()))
                .ifPresent(text -> layers.add(layer(setting, text.strip(), Level.LIVE_CLUSTER)));
        broker.givenAtStart(setting)
                .ifPresent(given -> layers.add(
                        given.isProvided()
                                ? new Layer(setting.key(), Optional.empty(), Level.BROKER)
                                : layer(setting, given.value().strip(), Level.BROKER)));
        broker.defaultText(setting).ifPresent(text -> layers.add(layer(setting, text, Level.DEFAULT)));
        return List.copyOf(layers);
    }

    private static Layer layer(Setting<?> setting, String text, Level level) {
        return new Layer(setting.key(), setting.sensitive() ? Optional.empty() : Optional.of(text), level);
    }
}
