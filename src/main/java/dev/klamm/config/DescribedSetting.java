package dev.klamm.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The value of a setting as it is shown to clients, with the layers from which it could have come.
 *
 * @param value empty where there is none, and for a secret
 * @param layers those that have a value, the one in force first
 */
public record DescribedSetting(Setting<?> setting, Optional<String> value, List<Layer> layers) {
    public enum Level {
        TOPIC,
        BROKER,
        DEFAULT
    }

    public record Layer(String key, Optional<String> value, Level level) {}

    public Level level() {
        return layers.isEmpty() ? Level.DEFAULT : layers.get(0).level();
    }

    /** Every key of Kafka 3.9 and of our own. The id is the one in use, which may have been drawn. */
    public static List<DescribedSetting> ofBroker(BrokerConfig broker, int brokerId) {
        List<DescribedSetting> described = new ArrayList<>();
        for (Setting<?> setting : KafkaKeys.withOurs()) {
            List<Layer> layers = layersOf(setting, broker);
            Optional<String> value = layers.stream().findFirst().flatMap(Layer::value);
            if (setting == Settings.GROUP_INITIAL_REBALANCE_DELAY_MS) {
                value = Optional.of(Integer.toString(broker.groupInitialRebalanceDelayMs()));
            } else if (setting == Settings.BROKER_ID || setting.key().equals(BrokerConfig.NODE_ID)) {
                value = Optional.of(Integer.toString(brokerId));
            }
            described.add(new DescribedSetting(setting, value, layers));
        }
        return described;
    }

    public static List<DescribedSetting> ofTopic(BrokerConfig broker, Map<String, String> overrides) {
        TopicValues values = new TopicValues(broker, overrides);
        List<DescribedSetting> described = new ArrayList<>();
        for (TopicSetting<?> setting : TopicSettings.all()) {
            Optional<String> value = Optional.of(Setting.textOf(values.get(setting)));
            List<Layer> layers = new ArrayList<>();
            if (values.own(setting).isPresent()) {
                layers.add(new Layer(setting.key(), value, Level.TOPIC));
            }
            setting.synonyms().forEach(synonym -> layers.addAll(layersOf(synonym.setting(), broker)));
            described.add(new DescribedSetting(setting.setting(), value, List.copyOf(layers)));
        }
        return described;
    }

    private static List<Layer> layersOf(Setting<?> setting, BrokerConfig broker) {
        List<Layer> layers = new ArrayList<>();
        broker.givenText(setting).ifPresent(text -> layers.add(layer(setting, text, Level.BROKER)));
        setting.defaultText().ifPresent(text -> layers.add(layer(setting, text, Level.DEFAULT)));
        return List.copyOf(layers);
    }

    private static Layer layer(Setting<?> setting, String text, Level level) {
        return new Layer(setting.key(), setting.sensitive() ? Optional.empty() : Optional.of(text), level);
    }
}
