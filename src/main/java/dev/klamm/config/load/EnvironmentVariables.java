package dev.klamm.config.load;

import dev.klamm.config.SettingAssignment;
import dev.klamm.config.SettingSource;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Settings in variables: {@code KLAMM_NUM_PARTITIONS} is {@code num.partitions}. Two underscores stand for one, and three for a dash. */
final class EnvironmentVariables {
    private static final String PREFIX = "KLAMM_";
    private static final String LAUNCHER_NAMES = "KLAMM_(HOME|JAR|(.*_)?OPTS)";

    /** Kubernetes describes each service of a namespace in variables, and ours are likely to be named klamm-something. */
    private static final String KUBERNETES_NAMES =
            ".*_(SERVICE_HOST|SERVICE_PORT(_.*)?|PORT_\\d+_(TCP|UDP|SCTP)(_.*)?)";

    private static final String KUBERNETES_VALUES = "(tcp|udp|sctp)://.*";

    private EnvironmentVariables() {}

    static Map<String, SettingAssignment> read(Map<String, String> variables) {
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
