package dev.klamm.migration;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Setting;
import dev.klamm.config.SettingSource;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.config.ValueType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The signs that a broker's log directories are not those that Kafka used.
 *
 * @param ambiguous a refusal for each path that Kafka may have resolved to another directory
 * @param missing the other directories that do not exist
 */
public record LogDirChecks(List<StartupException> ambiguous, List<Path> missing) {
    private static final String USE_ABSOLUTE_PATH =
            "Write the absolute path of the directory that holds this broker's logs.";

    /** Blocks. */
    public static LogDirChecks of(BrokerConfig config) {
        Setting<String> setting =
                config.sourceOf(Settings.LOG_DIRS) == SettingSource.DEFAULT ? Settings.LOG_DIR : Settings.LOG_DIRS;
        List<StartupException> ambiguous = new ArrayList<>();
        List<Path> missing = new ArrayList<>();
        List<String> entries = ValueType.LIST.parse(config.get(setting));
        for (int i = 0; config.sourceOf(setting) != SettingSource.DEFAULT && i < entries.size(); i++) {
            String entry = entries.get(i);
            Path directory = config.logDirs().get(i);
            if (entry.equals("~") || entry.startsWith("~/")) {
                ambiguous.add(new StartupException(
                        setting + " has the path " + entry + ". Klamm takes it for " + directory
                                + ", but Kafka for a folder named ~ in its working directory.",
                        USE_ABSOLUTE_PATH));
            } else if (mayResolveDifferentlyInKafka(Path.of(entry))
                    && !Files.exists(directory.resolve("meta.properties"))) {
                ambiguous.add(new StartupException(
                        setting + " has the path " + entry + ", which leads from here to " + directory
                                + ". No broker has used that directory, so it led Kafka to another.",
                        USE_ABSOLUTE_PATH));
            } else if (Files.notExists(directory)) {
                missing.add(directory);
            }
        }
        return new LogDirChecks(List.copyOf(ambiguous), List.copyOf(missing));
    }

    /** A refusal for each missing directory. It applies only to a broker that holds replicas. */
    public List<StartupException> missingReplicas(int brokerId) {
        return missing.stream()
                .map(directory -> new StartupException(
                        "The log directory " + directory + " does not exist, but broker " + brokerId
                                + " holds replicas.",
                        "Mount it, or point log.dirs at the directory that Kafka uses. If it is meant to start empty,"
                                + " create it."))
                .toList();
    }

    /** Kafka's working directory is unknown, and it resolves a symbolic link before the {@code ..} that follows it. */
    private static boolean mayResolveDifferentlyInKafka(Path path) {
        return !path.isAbsolute() || path.toString().contains("/..");
    }
}
