package dev.klamm.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The dynamic broker configs in ZooKeeper: cluster-wide defaults, and per-broker values, which override them. */
public record LiveValues(Map<String, String> cluster, Map<String, String> broker) {
    public static final LiveValues NONE = new LiveValues(Map.of(), Map.of());

    public LiveValues {
        cluster = Map.copyOf(cluster);
        broker = Map.copyOf(broker);
    }

    /** The keys that Kafka lets change live, and Klamm does not. */
    public List<String> keysWithoutEffect() {
        return Stream.concat(cluster.keySet().stream(), broker.keySet().stream())
                .filter(key -> Settings.named(key)
                        .map(setting -> setting.scope() == Setting.Scope.READ_ONLY)
                        .orElse(true))
                .distinct()
                .sorted()
                .toList();
    }

    /** The values whose keys are in {@link Settings}, the lowest precedence first. */
    List<SettingAssignment> assignments() {
        List<SettingAssignment> all = new ArrayList<>();
        new TreeMap<>(cluster)
                .forEach((key, value) ->
                        all.add(new SettingAssignment(key, value, SettingSource.LIVE_CLUSTER, "set for all brokers")));
        new TreeMap<>(broker)
                .forEach((key, value) ->
                        all.add(new SettingAssignment(key, value, SettingSource.LIVE_BROKER, "set for this broker")));
        all.removeIf(given -> Settings.named(given.key()).isEmpty());
        return all;
    }

    LiveValues without(SettingAssignment unwanted) {
        boolean ofCluster = unwanted.source() == SettingSource.LIVE_CLUSTER;
        Map<String, String> rest = new HashMap<>(ofCluster ? cluster : broker);
        rest.remove(unwanted.key());
        return ofCluster ? new LiveValues(rest, broker) : new LiveValues(cluster, rest);
    }
}
