package dev.klamm.config;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The directories in a broker's settings: absolute, and not nested, except for ZooKeeper's default folder. */
record ConfiguredDirectories(List<Path> logs, LogDirCordons cordons, Optional<Path> embeddedZooKeeper) {
    static ConfiguredDirectories of(ParsedConfig config) {
        Setting<String> setting = config.isSet(Settings.LOG_DIRS) ? Settings.LOG_DIRS : Settings.LOG_DIR;
        List<Path> logs = new ArrayList<>();
        List<String> spellings = ValueType.LIST.parse(config.get(setting));
        for (String entry : spellings) {
            logs.add(apartFrom(logs, config, setting, parse(config, setting, entry)));
        }
        if (logs.isEmpty()) {
            throw config.refuse(setting, "names no directory", "Give it a path, as in ./data.");
        }
        var cordons = new LogDirCordons(
                logs.stream().map(Path::toString).toList(), spellings, config.get(Settings.CORDONED_LOG_DIRS));
        cordons.faultOf(cordons.atStart()).ifPresent(fault -> {
            throw config.refuse(Settings.CORDONED_LOG_DIRS, fault, cordons.fix());
        });
        Setting<String> zooKeeper = Settings.ZOOKEEPER_EMBEDDED_DIR;
        return new ConfiguredDirectories(
                List.copyOf(logs),
                cordons,
                config.find(zooKeeper)
                        .map(text -> parse(config, zooKeeper, text))
                        .map(path -> isZooKeeperFolder(logs, path) ? path : apartFrom(logs, config, zooKeeper, path)));
    }

    private static boolean isZooKeeperFolder(List<Path> logs, Path path) {
        return logs.stream().anyMatch(log -> path.equals(log.resolve(BrokerConfig.ZOOKEEPER_FOLDER)));
    }

    private static Path parse(ParsedConfig config, Setting<String> setting, String text) {
        try {
            boolean inHome = text.equals("~") || text.startsWith("~/");
            return Path.of(inHome ? System.getProperty("user.home") + text.substring(1) : text)
                    .toAbsolutePath()
                    .normalize();
        } catch (InvalidPathException e) {
            String fix = text.chars().allMatch(letter -> letter < 128)
                    ? "Give it a path, as in ./data."
                    : "Java needs a locale for such a name: start it with one, such as LC_ALL=C.UTF-8.";
            throw config.refuse(setting, "is not a path (" + e.getReason() + ")", fix);
        }
    }

    private static Path apartFrom(List<Path> logs, ParsedConfig config, Setting<String> setting, Path path) {
        for (Path log : logs) {
            if (path.startsWith(log) || log.startsWith(path)) {
                throw config.refuse(
                        setting, "overlaps the log directory " + log, "Use directories that lie side by side.");
            }
        }
        return path;
    }
}
