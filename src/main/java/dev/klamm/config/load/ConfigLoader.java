package dev.klamm.config.load;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.SettingAssignment;
import dev.klamm.config.SettingSource;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.config.UnsupportedKeys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Merges the sources of a broker's settings. The environment overrides the file, and flags override both. */
public final class ConfigLoader {
    private static final String PREFIX = "KLAMM_";
    private static final String LAUNCHER_NAMES = "KLAMM_(HOME|JAR|(.*_)?OPTS)";

    /** Kubernetes sets variables for each service of a namespace, and ours are likely to be named klamm-something. */
    private static final String KUBERNETES_NAMES =
            ".*_(SERVICE_HOST|SERVICE_PORT(_.*)?|PORT_\\d+_(TCP|UDP|SCTP)(_.*)?)";

    private static final String KUBERNETES_VALUES = "(tcp|udp|sctp)://.*";

    /**
     * Every key that would be refused, and the settings as they would be without those keys.
     *
     * @param config empty if the remaining settings are invalid too; the last refusal then says why
     * @param namesZooKeeper whether {@code zookeeper.connect} is given, which is known even then
     */
    public record Validation(List<StartupException> refusals, Optional<BrokerConfig> config, boolean namesZooKeeper) {}

    private ConfigLoader() {}

    /** Throws {@link StartupException} if a broker could not start with the result. */
    public static BrokerConfig load(
            Optional<Path> file, Map<String, String> environment, Map<String, String> overrides) {
        return new BrokerConfig(gather(file, environment, overrides));
    }

    /** Throws {@link StartupException} only if the sources cannot be read. */
    public static Validation validate(Path file, Map<String, String> environment, Map<String, String> overrides) {
        Map<String, SettingAssignment> assignments = gather(Optional.of(file), environment, overrides);
        List<StartupException> refusals = new ArrayList<>();
        for (SettingAssignment given : List.copyOf(assignments.values())) {
            try {
                UnsupportedKeys.check(List.of(given));
            } catch (StartupException refusal) {
                refusals.add(refusal);
                assignments.remove(given.key());
            }
        }
        boolean namesZooKeeper = assignments.containsKey(Settings.ZOOKEEPER_CONNECT.key());
        try {
            return new Validation(refusals, Optional.of(new BrokerConfig(assignments)), namesZooKeeper);
        } catch (StartupException refusal) {
            refusals.add(refusal);
            return new Validation(refusals, Optional.empty(), namesZooKeeper);
        }
    }

    private static Map<String, SettingAssignment> gather(
            Optional<Path> file, Map<String, String> environment, Map<String, String> overrides) {
        Map<String, SettingAssignment> assignments = new TreeMap<>();
        file.map(ConfigFile::read).ifPresent(assignments::putAll);
        assignments.putAll(fromEnvironment(environment));
        overrides.forEach((key, value) ->
                assignments.put(key, new SettingAssignment(key, value, SettingSource.FLAG, "--override")));
        return assignments;
    }

    /** {@code KLAMM_NUM_PARTITIONS} is {@code num.partitions}. Two underscores stand for one, and three for a dash. */
    private static Map<String, SettingAssignment> fromEnvironment(Map<String, String> variables) {
        Map<String, SettingAssignment> assignments = new TreeMap<>();
        variables.forEach((name, value) -> {
            if (name.startsWith(PREFIX) && !belongsToOthers(name, value)) {
                String key = name.substring(PREFIX.length())
                        .toLowerCase(Locale.ROOT)
                        .replace('_', '.')
                        .replace("...", "-")
                        .replace("..", "_");
                assignments.put(
                        key, new SettingAssignment(key, value, SettingSource.ENVIRONMENT, "the variable " + name));
            }
        });
        return assignments;
    }

    private static boolean belongsToOthers(String name, String value) {
        return name.matches(LAUNCHER_NAMES)
                || name.matches(KUBERNETES_NAMES)
                || (name.endsWith("_PORT") && value.matches(KUBERNETES_VALUES));
    }
}
