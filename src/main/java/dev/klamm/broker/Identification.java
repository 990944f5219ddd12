package dev.klamm.broker;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.log.LogStore;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.zookeeper.ClusterRoot;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Settles which broker of which cluster this is, from the configuration, the disks and ZooKeeper. It blocks. */
final class Identification {
    private static final int ATTEMPTS = 5;

    private final BrokerConfig config;
    private final LogStore logs;
    private final ZooKeeperLink link;
    private final Context context;
    private final ZooKeeperClient zooKeeper;

    Identification(BrokerConfig config, LogStore logs, ZooKeeperLink link, Context context) {
        this.config = config;
        this.logs = logs;
        this.link = link;
        this.context = context;
        this.zooKeeper = link.session().client(context);
    }

    /** Changes nothing, on disk or in ZooKeeper, unless the two belong together. */
    BrokerIdentity settle(Features features) {
        Optional<Integer> knownId = knownBrokerId();
        Optional<String> found = ask(() -> ClusterRoot.clusterId(zooKeeper));
        requireSameCluster(found);
        if (found.isEmpty()) {
            link.chroot()
                    .ifPresent(chroot -> link.withoutChroot(
                            context, unrooted -> ask(() -> ClusterRoot.createPath(unrooted, chroot))));
        }
        String clusterId = ask(() -> ClusterRoot.establish(zooKeeper));
        int id = knownId.orElseGet(
                () -> config.get(Settings.RESERVED_BROKER_MAX_ID) + ask(() -> ClusterRoot.drawBrokerNumber(zooKeeper)));
        ask(() -> FeatureWatch.start(zooKeeper, features));
        logs.stamp(clusterId, id);
        return new BrokerIdentity(id, clusterId);
    }

    private Optional<Integer> knownBrokerId() {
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

    /** A controller that does not know a log has it deleted, so logs must never meet the wrong ZooKeeper. */
    private void requireSameCluster(Optional<String> found) {
        Optional<String> stored = logs.clusterId();
        String source = config.embedsZooKeeper()
                ? "the embedded ZooKeeper in " + config.embeddedZooKeeperDir()
                : "ZooKeeper at " + link.session().connectString();
        String mend = "Point " + (config.embedsZooKeeper() ? "zookeeper.embedded.dir" : "zookeeper.connect")
                + " at that cluster's ZooKeeper, or start with empty log directories. Nothing was erased.";
        if (found.isEmpty() && (stored.isPresent() || logs.holdsLogs())) {
            throw new StartupException(
                    directories() + " belongs to "
                            + stored.map(id -> "cluster " + id).orElse("a cluster") + ", but " + source + " is empty.",
                    mend);
        }
        if (stored.isPresent() && !stored.equals(found)) {
            throw new StartupException(
                    directories() + " belongs to cluster " + stored.get() + ", but " + source + " holds cluster "
                            + found.orElseThrow() + ".",
                    mend);
        }
        if (logs.holdsLogs() && logs.brokerId().isEmpty()) {
            throw new StartupException(
                    directories() + " holds logs, but no meta.properties that says whose they are.",
                    "Restore that file, or start with empty log directories. Nothing was erased.");
        }
    }

    private String directories() {
        return config.logDirs().stream().map(Path::toString).collect(Collectors.joining(", "));
    }

    /** The call must be safe to repeat: an ensemble may well elect anew while its members start. */
    private <T> T ask(Supplier<Future<T>> call) {
        for (int attempt = 1; ; attempt++) {
            try {
                return Blocking.await(Blocking.on(context, call));
            } catch (ZooKeeperException | IllegalArgumentException e) {
                if (!ZooKeeperException.isTransient(e) || attempt == ATTEMPTS) {
                    throw new StartupException(
                            "ZooKeeper at " + link.session().connectString() + " cannot be used: " + e.getMessage(),
                            "Check that it is healthy, and that its ACLs let this broker read and write.",
                            e);
                }
                link.awaitConnection();
            }
        }
    }
}
