package dev.klamm.broker;

import dev.klamm.broker.registration.MetadataCounter;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.log.dir.LogDirIdentity;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.dir.MetadataCounterFiles;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.Features;
import dev.klamm.migration.LogDirChecks;
import dev.klamm.migration.LogDirOwnership;
import dev.klamm.migration.MigrationChecks;
import dev.klamm.restore.RestoreOrder;
import dev.klamm.restore.RestoreParticipant;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Determines the broker id and the cluster id from the configuration, the disks and ZooKeeper. It blocks. */
record IdentityResolver(BrokerConfig config, BrokerZooKeeper link, Context context, ZooKeeperClient zooKeeper) {
    private static final Logger LOG = LoggerFactory.getLogger(IdentityResolver.class);
    private static final long QUORUM_GRACE_MS = 5000;

    IdentityResolver(BrokerConfig config, BrokerZooKeeper link, Context context) {
        this(config, link, context, link.session().client(context));
    }

    /** Throws if {@link MigrationChecks} finds a reason not to join a cluster of Kafka's. It writes no file. */
    void requireNoObstacle() {
        LogDirChecks directories = LogDirChecks.of(config);
        List<StartupException> obstacles = callZooKeeper(() -> MigrationChecks.in(zooKeeper, config, directories));
        if (!obstacles.isEmpty()) {
            throw obstacles.get(0);
        }
    }

    /** Recovers the logs, and returns once ZooKeeper is restored. */
    void restore(RestoreOrder order, LogManager logs) {
        LogDirIdentity disks = logs.dirIdentity();
        if (new LogDirOwnership(config, disks).brokerId().orElse(order.brokerId()) != order.brokerId()
                || !disks.clusterId().map(id -> id.equals(order.clusterId())).orElse(true)) {
            throw new StartupException(
                    "The broker's id or its log directories have changed since klamm restore was run.",
                    "Run it again, with the settings that the broker is started with.");
        }
        order.requireSameCluster(callZooKeeper(() -> ClusterBootstrap.clusterId(zooKeeper)));
        createChroot();
        // Before recovery, which may take long: from here on no empty broker creates a new cluster in this ZooKeeper.
        callZooKeeper(() -> ClusterBootstrap.createPath(zooKeeper, ZnodePaths.RESTORE));
        logs.recover();
        new RestoreParticipant(
                        config,
                        order,
                        logs,
                        BatchingLoop.of(context),
                        link.session().client(context))
                .run();
    }

    /** Creates missing znodes and stores the ids on disk, but only if disks and ZooKeeper are of the same cluster. */
    BrokerIdentity resolve(LogManager logs, Features features) {
        var ownership = new LogDirOwnership(config, logs.dirIdentity());
        Optional<Integer> knownId = ownership.brokerId();
        Optional<String> found = callZooKeeper(() -> ClusterBootstrap.clusterId(zooKeeper));
        if (found.isEmpty()) {
            requireNoRestoreUnderWay();
        }
        ownership.requireSameCluster(found);
        knownId.ifPresent(this::requireZooKeeperNotRolledBack);
        if (found.isEmpty()) {
            createChroot();
        }
        String clusterId = callZooKeeper(() -> ClusterBootstrap.establish(zooKeeper));
        int id = knownId.orElseGet(() -> config.get(Settings.RESERVED_BROKER_MAX_ID)
                + callZooKeeper(() -> ClusterBootstrap.nextBrokerSequence(zooKeeper)));
        callZooKeeper(() -> followFinalization(features));
        logs.writeMetaProperties(clusterId, id);
        return new BrokerIdentity(id, clusterId);
    }

    private void createChroot() {
        link.chroot()
                .ifPresent(chroot -> link.withoutChroot(
                        context, unrooted -> callZooKeeper(() -> ClusterBootstrap.createPath(unrooted, chroot))));
    }

    private void requireNoRestoreUnderWay() {
        if (callZooKeeper(() -> zooKeeper.get(ZnodePaths.RESTORE)).isPresent()) {
            throw new StartupException(
                    "A restore has begun in ZooKeeper at " + link.session().connectString() + ", and is not over.",
                    "Run klamm restore for this broker too, and start it again. Nothing was changed.");
        }
    }

    /** Completes after the first read. A later read that fails is repeated by the watch, with the next connection. */
    private Future<Void> followFinalization(Features features) {
        zooKeeper.watch(ZnodePaths.FINALIZED, () -> readFinalization(features));
        return readFinalization(features);
    }

    private Future<Void> readFinalization(Features features) {
        return zooKeeper
                .get(ZnodePaths.FINALIZED)
                .onSuccess(stored -> stored.ifPresent(node -> {
                    config.live().onFinalized();
                    features.onFinalized();
                }))
                .mapEmpty();
    }

    private void requireZooKeeperNotRolledBack(int brokerId) {
        Bounds onDisk = MetadataCounterFiles.read(config.logDirs());
        callZooKeeper(() -> zooKeeper
                        .get(ZnodePaths.counter(brokerId))
                        .map(node -> MetadataCounter.refusal(brokerId, onDisk, node)))
                .ifPresent(refusal -> {
                    if (config.embeddedEnsemble().size() > 1) {
                        // Keep this ZooKeeper member up a while, so that the others get a quorum and see the cause too.
                        LOG.error("{} This broker stops in {} ms.", refusal.problem(), QUORUM_GRACE_MS);
                        Blocking.sleep(QUORUM_GRACE_MS);
                    }
                    throw refusal;
                });
    }

    private <T> T callZooKeeper(Supplier<Future<T>> call) {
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
