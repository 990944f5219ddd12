package dev.klamm.restore;

import dev.klamm.backup.CopyFiles;
import dev.klamm.backup.MetadataCopy;
import dev.klamm.backup.ZnodeReader;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.config.StartupException;
import dev.klamm.log.dir.LogInventory;
import dev.klamm.log.dir.LogManager;
import dev.klamm.log.dir.MetadataCounterFiles;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.SessionClient;
import dev.klamm.zookeeper.SingleConnection;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.RestoreZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Carries out a {@link RestoreOrder} at a broker's start. The broker reports its disks, and waits until it or another
 * has rebuilt ZooKeeper. Each step is decided from what ZooKeeper holds, and the order is removed last, so a start that
 * ends at any point is simply repeated.
 */
public final class RestoreParticipant {
    private static final Logger LOG = LoggerFactory.getLogger(RestoreParticipant.class);
    private static final long POLL_MS = 200;
    private static final long LONGEST_RETRY_MS = 5000;

    /** ZooKeeper expires sessions only at its next tick, and is usually set to tick every two or three seconds. */
    private static final long SESSION_EXPIRY_MARGIN_MS = 5000;

    /** The znodes that decide the next step, as of one moment. */
    private record Stored(
            Optional<Znode> cluster, Znode restore, Optional<Znode> incarnation, Optional<Znode> counter) {
        Optional<String> clusterId() {
            return cluster.map(node -> ClusterIdZnode.parse(node.data()).id());
        }
    }

    private final FaultLog waits = new FaultLog(LOG);
    private final BrokerConfig config;
    private final RestoreOrder order;
    private final LogManager logs;
    private final Loop loop;
    private final SessionClient client;
    private final LogInventory inventory;
    private final DiskActivity activity;
    private List<CopySource> copies = List.of();

    /** The logs must be recovered, and {@link ZnodePaths#RESTORE} must exist. The client belongs to the loop. */
    public RestoreParticipant(
            BrokerConfig config, RestoreOrder order, LogManager logs, Loop loop, SessionClient client) {
        this.config = config;
        this.order = order;
        this.logs = logs;
        this.loop = loop;
        this.client = client;
        this.inventory = LogInventory.of(logs);
        this.activity = DiskActivity.in(config.logDirs(), order.unkeptUntilMs());
    }

    /** Returns once the broker may start as usual. It waits without limit for other brokers, and logs for which. */
    public void run() {
        if (logs.mayHideLogs()) {
            throw new StartupException(
                    "A log directory is offline, and a restore would take the topics in it for deleted.",
                    "Repair it, or take it out of log.dirs, and start the broker again.");
        }
        var backoff = new Backoff(POLL_MS, LONGEST_RETRY_MS);
        while (true) {
            try (var connection = new SingleConnection(loop, client)) {
                takePart(connection);
                RestoreOrder.removeFrom(config.logDirs());
                return;
            } catch (ZooKeeperException e) {
                if (ZooKeeperException.is(e, Reason.REFUSED, Reason.TOO_LARGE)) {
                    throw new StartupException(
                            "ZooKeeper refuses the restore: " + e.getMessage(),
                            "Check that its ACLs let this broker read and write, and start the broker again.",
                            e);
                }
                await("ZooKeeper (" + e.getMessage() + ").", backoff.nextMs());
            } catch (IllegalArgumentException e) {
                throw new StartupException(
                        "ZooKeeper holds a malformed znode, so its data cannot be kept aside: " + e.getMessage(),
                        "Point zookeeper.connect at an empty chroot, and run klamm restore for each broker again.",
                        e);
            } catch (IOException e) {
                await("a disk or the remote store (" + e + ").", backoff.nextMs());
            }
        }
    }

    private void takePart(SingleConnection connection) throws IOException {
        findCopies();
        var reports = new ReportZnodes(connection);
        long expiryMs = config.get(Settings.ZOOKEEPER_SESSION_TIMEOUT_MS) + SESSION_EXPIRY_MARGIN_MS;
        long unusedAtMs = loop.nowMs();
        boolean hasPosted = false;
        while (true) {
            Stored stored = read(connection);
            if (isRestoredSinceTheseDisks(stored)) {
                reports.withdraw(order.brokerId());
                adopt(connection, stored);
                return;
            }
            List<Integer> running = new ZnodeReader(connection).brokersBelow(ZnodePaths.BROKER_IDS);
            if (!running.isEmpty()) {
                if (loop.nowMs() - unusedAtMs > expiryMs) {
                    reports.withdraw(order.brokerId());
                    requireNoNeedToRestore(stored, running);
                    return;
                }
                await("the registrations of the brokers " + running + " to expire.", POLL_MS);
                hasPosted = false; // They may have changed what was kept.
                continue;
            }
            unusedAtMs = loop.nowMs();
            if (!hasPosted) {
                keepPresentZnodes(connection, stored);
                reports.post(report(), inventory.logs());
                hasPosted = true;
            } else {
                hasPosted = rebuildOrWait(connection, reports.reports(), stored);
            }
        }
    }

    /** Returns whether this broker's report is still there. */
    private boolean rebuildOrWait(SingleConnection connection, SortedMap<Integer, DiskReport> reports, Stored stored)
            throws IOException {
        if (!reports.containsKey(order.brokerId())) {
            await("another process with the id of this broker to stop.", LONGEST_RETRY_MS);
            return false;
        }
        var participants = new Participants(reports);
        Optional<String> reason = participants.reasonToWait();
        int rebuilder = participants.rebuilder().brokerId();
        if (reason.isEmpty() && rebuilder == order.brokerId()) {
            new Rebuild(config, connection, participants).run(stored.restore().version());
        } else {
            await(reason.orElse("broker " + rebuilder + " to rebuild ZooKeeper."), POLL_MS);
        }
        return true;
    }

    private Stored read(SingleConnection connection) {
        int id = order.brokerId();
        List<Optional<Znode>> nodes = connection.call(zooKeeper -> zooKeeper.getAllSmall(List.of(
                ZnodePaths.CLUSTER_ID, ZnodePaths.RESTORE, ZnodePaths.incarnation(id), ZnodePaths.counter(id))));
        Znode restore = nodes.get(1)
                .orElseThrow(() -> new StartupException(
                        "ZooKeeper's data was replaced during the restore.", "Start the broker again."));
        var stored = new Stored(nodes.get(0), restore, nodes.get(2), nodes.get(3));
        order.requireSameCluster(stored.clusterId());
        return stored;
    }

    /** True for the brokers of a restore that has just ended, and for one that it went on without. */
    private boolean isRestoredSinceTheseDisks(Stored stored) {
        int seenEpoch = copies.stream()
                .mapToInt(copy -> copy.stamp().controllerEpoch())
                .max()
                .orElse(0);
        return stored.cluster().isPresent()
                && stored.incarnation().isEmpty()
                && RestoreZnode.parse(stored.restore().data()).controllerEpoch() > seenEpoch;
    }

    /** Makes the counters agree. With the raised one on its disks, the broker refuses the ZooKeeper that it had. */
    private void adopt(SingleConnection connection, Stored stored) throws IOException {
        keepOwnCopies();
        long value = CounterZnode.parse(stored.counter()).value();
        if (value < activity.counter().confirmed()) {
            LOG.warn("ZooKeeper was restored without this broker. It sets aside the records that the cluster lacks.");
            value = activity.counter().confirmed() + MetadataMerge.EPOCH_MARGIN;
            Write raise = Write.put(
                    ZnodePaths.counter(order.brokerId()), stored.counter(), new CounterZnode(value).toBytes());
            connection.call(zooKeeper -> ClusterBootstrap.createPath(zooKeeper, ZnodePaths.COUNTERS)
                    .compose(created -> zooKeeper.multi(List.of(raise))));
        }
        logs.writeMetaProperties(stored.clusterId().orElseThrow(), order.brokerId());
        for (Path logDir : config.logDirs()) {
            MetadataCounterFiles.write(logDir, new Bounds(value, value));
        }
        LOG.info("ZooKeeper is restored.");
    }

    private void requireNoNeedToRestore(Stored stored, List<Integer> running) {
        if (stored.cluster().isEmpty()
                || CounterZnode.parse(stored.counter()).value()
                        < activity.counter().confirmed()) {
            throw new StartupException(
                    "ZooKeeper cannot be restored, since the brokers " + running + " are running on it.",
                    "Stop all brokers, run klamm restore for each, and start them. Nothing was changed.");
        }
        LOG.warn(
                "Nothing is restored: the brokers {} are running on this ZooKeeper, and it has all that this broker has"
                        + " seen.",
                running);
    }

    /**
     * Every broker keeps them, and not only the one that will remove them: after a crash another may rebuild. They may
     * also be the newest copy.
     */
    private void keepPresentZnodes(SingleConnection connection, Stored stored) throws IOException {
        if (stored.cluster().isEmpty()) {
            return;
        }
        MetadataCopy present = new ZnodeReader(connection).readAll();
        // The check fails if a rebuild has begun meanwhile, so that some znodes may have been missing.
        Write unchanged = Write.check(ZnodePaths.RESTORE, stored.restore().version());
        connection.call(zooKeeper -> zooKeeper.multi(List.of(unchanged)));
        Path file = CopyFiles.replaced(config.logDirs().get(0), present.stamp());
        present.writeTo(file);
        LOG.info("What ZooKeeper holds now is kept in {}.", file);
        findCopies();
    }

    /** The broker's next copy replaces its present one, which may hold changes that the restore went on without. */
    private void keepOwnCopies() throws IOException {
        for (CopySource source : copies) {
            if (source.origin() == CopyFiles.Origin.BROKER) {
                Path file = CopyFiles.previous(config.logDirs().get(0), source.stamp());
                source.read().writeTo(file);
                LOG.info("This broker's copy of the metadata from before the restore is kept in {}.", file);
            }
        }
    }

    private void findCopies() throws IOException {
        copies = CopySource.latestOf(
                order.clusterId(), CopySource.in(config.logDirs(), damage -> waits.warn(damage, "{}", damage)));
    }

    private DiskReport report() throws IOException {
        SortedSet<Integer> known = new TreeSet<>();
        config.embeddedEnsemble().forEach(member -> known.add(member.brokerId()));
        for (CopySource source : copies) {
            known.addAll(source.read().brokers());
        }
        return new DiskReport(
                order.brokerId(),
                order.clusterId(),
                order.brokers(),
                order.trustsRetention(),
                activity,
                inventory.highestProducerId(),
                copies,
                List.copyOf(known),
                ReportZnodes.pagesFor(inventory.logs()));
    }

    private void await(String what, long pauseMs) {
        waits.failed(Level.INFO, what, "The restore waits for {}", what);
        try {
            Thread.sleep(pauseMs);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StartupException("The restore was interrupted.", "Start the broker again.", e);
        }
    }
}
