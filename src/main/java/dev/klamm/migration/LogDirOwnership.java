package dev.klamm.migration;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.log.dir.LogDirIdentity;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Collectors;

/** Checks that settings, disks and ZooKeeper belong to one broker and cluster, or throws {@link StartupException}. */
public record LogDirOwnership(BrokerConfig config, LogDirIdentity logs) {
    /** Empty if the broker has to generate its id. */
    public Optional<Integer> brokerId() {
        int configured = config.get(Settings.BROKER_ID);
        Optional<Integer> stored = logs.brokerId();
        if (configured >= 0 && stored.orElse(configured) != configured) {
            throw new StartupException(
                    "broker.id is " + configured + ", but " + directories() + " belongs to broker "
                            + stored.orElseThrow() + ".",
                    "Set broker.id to " + stored.orElseThrow() + ", or give this broker log directories of its own.");
        }
        if (configured < 0 && stored.isEmpty() && !config.get(Settings.BROKER_ID_GENERATION_ENABLE)) {
            throw new StartupException(
                    "This broker has no id, and broker.id.generation.enable is false.", "Set broker.id.");
        }
        return configured >= 0 ? Optional.of(configured) : stored;
    }

    /** A controller deletes logs that it does not know, so a broker must never use the wrong ZooKeeper. */
    public void requireSameCluster(Optional<String> found) {
        Optional<String> stored = logs.clusterId();
        String source = config.embedsZooKeeper()
                ? "the embedded ZooKeeper"
                        + config.embeddedZooKeeperDir()
                                .map(path -> " in " + path)
                                .orElse("")
                : "ZooKeeper at " + config.find(Settings.ZOOKEEPER_CONNECT).orElseThrow();
        String fix = "Point " + (config.embedsZooKeeper() ? "zookeeper.embedded.dir" : "zookeeper.connect")
                + " at that cluster's ZooKeeper, or start with empty log directories. If that ZooKeeper is lost, stop"
                + " all brokers and run klamm restore for each. Nothing was erased.";
        if (found.isEmpty() && (stored.isPresent() || logs.hasLogs())) {
            throw new StartupException(
                    directories() + " belongs to "
                            + stored.map(id -> "cluster " + id).orElse("a cluster") + ", but " + source + " is empty.",
                    fix);
        }
        if (stored.isPresent() && !stored.equals(found)) {
            throw new StartupException(
                    directories() + " belongs to cluster " + stored.get() + ", but " + source + " holds cluster "
                            + found.orElseThrow() + ".",
                    fix);
        }
        if (logs.hasLogs() && logs.brokerId().isEmpty()) {
            throw new StartupException(
                    directories() + " holds logs, but no meta.properties that says whose they are.",
                    "Restore that file, or start with empty log directories. Nothing was erased.");
        }
    }

    private String directories() {
        return config.logDirs().stream().map(Path::toString).collect(Collectors.joining(", "));
    }
}
