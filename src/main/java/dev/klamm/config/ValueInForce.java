package dev.klamm.config;

import dev.klamm.config.DescribedSetting.Layer;
import dev.klamm.config.DescribedSetting.Level;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One value of a setting, with the brokers that use it and have it from the same level. A secret's value is null. */
public record ValueInForce(@Nullable String value, Level level, List<Integer> brokers) {
    /** The settings that can be given a value for all brokers while they run. */
    public static List<Setting<?>> clusterWide() {
        return Settings.all().stream()
                .filter(setting -> setting.scope() == Setting.Scope.CLUSTER_WIDE)
                .toList();
    }

    /** The values that the brokers use, in the order of each one's first broker. */
    public static List<ValueInForce> of(Setting<?> setting, Map<Integer, ReportedSettings> brokers) {
        Map<Layer, List<Integer>> users = new LinkedHashMap<>();
        new TreeMap<>(brokers).forEach((id, reported) -> {
            // A broker reports no throttle that is not set.
            Layer layer = reported.inForce(setting.key())
                    .orElseGet(() -> new Layer(setting.key(), setting.defaultText(), Level.DEFAULT));
            Optional<String> value = layer.value().filter(text -> !setting.sensitive());
            users.computeIfAbsent(new Layer(setting.key(), value, layer.level()), first -> new ArrayList<>())
                    .add(id);
        });
        return users.entrySet().stream()
                .map(each -> new ValueInForce(
                        each.getKey().value().orElse(null), each.getKey().level(), List.copyOf(each.getValue())))
                .toList();
    }
}
