package dev.klamm.broker;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.log.CounterFiles;
import dev.klamm.log.CounterFiles.Bounds;
import dev.klamm.log.LogStore;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.migration.LogDirObstacles;
import dev.klamm.migration.Obstacles;
import dev.klamm.migration.Ownership;
import dev.klamm.zookeeper.ClusterRoot;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles which broker of which cluster this is, from the configuration, the disks and ZooKeeper. It blocks. */
final class Identification {
    private static final Logger LOG = LoggerFactory.getLogger(Identification.class);
    private static final long QUORUM_GRACE_MS = 5000;

    private final BrokerConfig config;
    private final ZooKeeperLink link;
    private final Context context;
    private final ZooKeeperClient zooKeeper;

    Identification(BrokerConfig config, ZooKeeperLink link, Context context) {
        this.config = config;
        this.link = link;
        this.context = context;
        this.zooKeeper = link.session().client(context);
    }

    /** Refuses a cluster of Kafka's in which this broker would not do what Kafka did. It writes no file. */
    void requireNoObstacle() {
        LogDirObstacles directories = LogDirObstacles.of(config);
        List<StartupException> obstacles = ask(() -> Obstacles.in(zooKeeper, config, directories));
        if (!obstacles.isEmpty()) {
            throw obstacles.get(0);
        }
    }

    /** Changes nothing, on disk or in ZooKeeper, unless the two belong together. */
    BrokerIdentity settle(LogStore logs, Features features) {
        var ownership = new Ownership(config, logs.holdings());
        Optional<Integer> knownId = ownership.brokerId();
        Optional<String> found = ask(() -> ClusterRoot.clusterId(zooKeeper));
        ownership.requireSameCluster(found);
        knownId.ifPresent(this::requireCurrentZooKeeper);
        if (found.isEmpty()) {
            link.chroot()
                    .ifPresent(chroot -> link.withoutChroot(
                            context, unrooted -> ask(() -> ClusterRoot.createPath(unrooted, chroot))));
        }
        String clusterId = ask(() -> ClusterRoot.establish(zooKeeper));
        int id = knownId.orElseGet(
                () -> config.get(Settings.RESERVED_BROKER_MAX_ID) + ask(() -> ClusterRoot.drawBrokerNumber(zooKeeper)));
        ask(() -> followFinalization(features));
        logs.stamp(clusterId, id);
        return new BrokerIdentity(id, clusterId);
    }

    /** Completes after the first read. A later read that fails is repeated by the watch, with the next connection. */
    private Future<Void> followFinalization(Features features) {
        zooKeeper.watch(Znodes.FINALIZED, () -> readFinalization(features));
        return readFinalization(features);
    }

    private Future<Void> readFinalization(Features features) {
        return zooKeeper
                .get(Znodes.FINALIZED)
                .onSuccess(stored -> stored.ifPresent(node -> {
                    config.live().onFinalized();
                    features.onFinalized();
                }))
                .mapEmpty();
    }

    private void requireCurrentZooKeeper(int brokerId) {
        Bounds onDisk = CounterFiles.read(config.logDirs());
        ask(() -> zooKeeper.get(Znodes.counter(brokerId)).map(node -> MetadataCounter.refusal(brokerId, onDisk, node)))
                .ifPresent(refusal -> {
                    if (config.embeddedEnsemble().size() > 1) {
                        // Without this member, the other brokers might wait for a majority and never learn the cause.
                        LOG.error("{} This broker stops in {} ms.", refusal.problem(), QUORUM_GRACE_MS);
                        Blocking.sleep(QUORUM_GRACE_MS);
                    }
                    throw refusal;
                });
    }

    private <T> T ask(Supplier<Future<T>> call) {
        try {
            return link.untilAnswered(context, call);
        } catch (ZooKeeperException | IllegalArgumentException e) {
            throw new StartupException(
                    "ZooKeeper at " + link.session().connectString() + " cannot be used: " + e.getMessage(),
                    "Check that it is healthy, and that its ACLs let this broker read and write.",
                    e);
        }
    }
}
