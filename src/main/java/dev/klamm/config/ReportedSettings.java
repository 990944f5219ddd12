package dev.klamm.config;

import dev.klamm.config.DescribedSetting.Layer;
import dev.klamm.config.DescribedSetting.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The settings of a topic or a broker as DescribeConfigs reports them, for the dashboard and the commands.
 *
 * @param layersByKey the synonyms of each setting, the one in force first
 */
public record ReportedSettings(Map<String, List<Layer>> layersByKey) {
    /** By the key of a broker setting in milliseconds, those that apply while it has no value. */
    private static final Map<String, List<String>> FALLBACKS = new HashMap<>();

    private static final Map<String, Long> SCALES = new HashMap<>();

    static {
        for (TopicSetting<?> setting : TopicSettings.all()) {
            List<String> keys = new ArrayList<>();
            for (TopicSetting.Synonym synonym : setting.synonyms()) {
                keys.add(synonym.setting().key());
                SCALES.put(synonym.setting().key(), synonym.scale());
            }
            if (keys.size() > 1) {
                FALLBACKS.put(keys.get(0), keys.subList(1, keys.size()));
            }
        }
    }

    /** These broker settings, with the others that must be described to know their values. */
    public static List<String> withFallbacks(Stream<String> keys) {
        return keys.flatMap(key -> Stream.concat(Stream.of(key), FALLBACKS.getOrDefault(key, List.of()).stream()))
                .distinct()
                .toList();
    }

    /** Empty if the setting has no value at any level. */
    public Optional<Layer> inForce(String key) {
        return layersOf(key).findFirst();
    }

    public Optional<String> defaultOf(String key) {
        return layersOf(key)
                .filter(layer -> layer.level() == Level.DEFAULT)
                .findFirst()
                .flatMap(Layer::value);
    }

    /** The value that would be in force once this level has the given value, or none. */
    Optional<String> valueAfter(String key, Level level, Optional<String> given) {
        Optional<Layer> other = layersOf(key)
                .filter(layer -> layer.level() != level || !layer.key().equals(key))
                .findFirst();
        boolean overridden = other.filter(
                        layer -> layer.key().equals(key) && layer.level().compareTo(level) < 0)
                .isPresent();
        return overridden || given.isEmpty() ? other.flatMap(Layer::value) : given.map(String::strip);
    }

    /** With each value in the unit of {@code key}. */
    private Stream<Layer> layersOf(String key) {
        return withFallbacks(Stream.of(key)).stream()
                .flatMap(each -> layersByKey.getOrDefault(each, List.of()).stream())
                .map(layer -> layer.key().equals(key) ? layer : inMilliseconds(layer));
    }

    private static Layer inMilliseconds(Layer layer) {
        long scale = SCALES.getOrDefault(layer.key(), 1L);
        if (scale == 1) {
            return layer;
        }
        // Any negative time means "no limit", in whatever unit.
        Optional<String> value =
                layer.value().map(text -> Long.toString(Math.max(-1, Long.parseLong(text.strip()) * scale)));
        return new Layer(layer.key(), value, layer.level());
    }
}
