package dev.klamm.config;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Lays the sources of a broker's settings over one another: the file, then the environment, then the flags. */
public final class ConfigLoader {
    private ConfigLoader() {}

    /** Throws {@link StartupException} if a broker could not start with the result. */
    public static BrokerConfig load(
            Optional<Path> file, Map<String, String> environment, Map<String, String> overrides) {
        Map<String, Assignment> assignments = new TreeMap<>();
        file.map(ConfigFile::read).ifPresent(assignments::putAll);
        assignments.putAll(Environment.read(environment));
        overrides.forEach((key, value) -> assignments.put(key, new Assignment(key, value, Source.FLAG, "--override")));
        return new BrokerConfig(assignments);
    }
}
