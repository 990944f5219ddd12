package dev.klamm.config;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The directories of a broker: absolute, and none inside another. */
record Directories(List<Path> logs, Path embeddedZooKeeper) {
    static Directories of(Values values) {
        Setting<String> setting = values.isSet(Settings.LOG_DIRS) ? Settings.LOG_DIRS : Settings.LOG_DIR;
        List<Path> logs = new ArrayList<>();
        for (String entry : ValueType.LIST.parse(values.get(setting))) {
            logs.add(apartFrom(logs, values, setting, entry));
        }
        if (logs.isEmpty()) {
            throw values.refuse(setting, "names no directory", "Give it a path, as in ./data.");
        }
        // Kafka refuses a log directory that holds anything but partitions, so ZooKeeper's data lies beside it.
        String zooKeeper = values.find(Settings.ZOOKEEPER_EMBEDDED_DIR).orElse(logs.get(0) + "-zookeeper");
        return new Directories(List.copyOf(logs), apartFrom(logs, values, Settings.ZOOKEEPER_EMBEDDED_DIR, zooKeeper));
    }

    private static Path apartFrom(List<Path> logs, Values values, Setting<String> setting, String text) {
        Path path;
        try {
            boolean inHome = text.equals("~") || text.startsWith("~/");
            path = Path.of(inHome ? System.getProperty("user.home") + text.substring(1) : text)
                    .toAbsolutePath()
                    .normalize();
        } catch (InvalidPathException e) {
            throw values.refuse(setting, "is not a path (" + e.getReason() + ")", "Give it a path, as in ./data.");
        }
        for (Path log : logs) {
            if (path.startsWith(log) || log.startsWith(path)) {
                throw values.refuse(
                        setting, "overlaps the log directory " + log, "Use directories that lie side by side.");
            }
        }
        return path;
    }
}
