package dev.klamm.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.broker.Predecessor.Verdict;
import dev.klamm.config.StartupException;
import dev.klamm.log.CounterFiles.Bounds;
import dev.klamm.loop.Loop;
import dev.klamm.loop.Unexpected;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.BrokerZnode;
import dev.klamm.zookeeper.ClusterIdZnode;
import dev.klamm.zookeeper.CounterZnode;
import dev.klamm.zookeeper.SessionEvent;
import dev.klamm.zookeeper.UntrustedZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps {@code /brokers/ids/N} in the broker's current session. Every attempt reads first and writes conditionally, so
 * one whose outcome is unknown is simply made again. It lives on one event loop.
 */
public final class Registration {
    private static final Logger LOG = LoggerFactory.getLogger(Registration.class);
    private static final long RETRY_MS = 100;
    private static final long RECHECK_MS = 1000;

    /** What a registration needs from the rest of the broker. Called on its event loop. */
    public interface Host {
        /** Whether the process behind another registration of this id still runs. */
        Future<Verdict> judge(BrokerZnode other);

        /** Completes once the broker acts under the new epoch. */
        Future<Void> onRegistered(long brokerEpoch);

        /** The broker cannot be a member of this cluster. No attempt follows. */
        void onRefused(StartupException refusal);
    }

    private record Found(
            Optional<Znode> clusterId,
            Optional<Znode> life,
            Optional<Znode> registration,
            Optional<Znode> mark,
            Optional<Znode> controllerEpoch,
            Optional<Znode> controller,
            Optional<Znode> counter,
            Bounds counterOnDisk) {}

    private final Loop loop;
    private final ZooKeeperClient zooKeeper;
    private final BrokerIdentity identity;
    private final BrokerZnode self;
    private final Life life;
    private final MetadataCounter counter;
    private final long patienceMs;
    private final Host host;
    private final Quarantine quarantine;
    private long waitingSinceMs;
    private boolean waiting;
    private boolean attempting;
    private boolean outdated;
    private boolean stopped;
    private volatile boolean registered;

    /** A registration whose owner may be dead is given {@code patienceMs} to expire. */
    public Registration(
            Loop loop,
            ZooKeeperClient zooKeeper,
            BrokerIdentity identity,
            BrokerZnode self,
            Life life,
            MetadataCounter counter,
            long patienceMs,
            Host host) {
        this.loop = loop;
        this.zooKeeper = zooKeeper;
        this.identity = identity;
        this.self = self;
        this.life = life;
        this.counter = counter;
        this.patienceMs = patienceMs;
        this.host = host;
        this.quarantine = new Quarantine(loop, zooKeeper, identity.id(), 2 * patienceMs);
    }

    public void start() {
        zooKeeper.onSession(event -> {
            if (event == SessionEvent.EXPIRED) {
                registered = false;
            }
        });
        zooKeeper.watch(Znodes.broker(identity.id()), this::attempt);
        attempt();
    }

    void stop() {
        stopped = true;
        zooKeeper.close();
    }

    /** Any thread may ask. */
    boolean isRegistered() {
        return registered;
    }

    private void attempt() {
        outdated = attempting;
        if (attempting || stopped) {
            return;
        }
        attempting = true;
        read().compose(this::reconcile).onComplete(outcome -> {
            attempting = false;
            if (outcome.failed()) {
                onFailure(outcome.cause());
            } else if (outdated) {
                attempt();
            }
        });
    }

    /** The nodes that guard a write are read before the nodes that they guard. */
    private Future<Found> read() {
        int id = identity.id();
        Bounds counterOnDisk = counter.bounds();
        return zooKeeper
                .getAll(List.of(
                        Znodes.CLUSTER_ID,
                        Znodes.life(id),
                        Znodes.broker(id),
                        Znodes.untrusted(id),
                        Znodes.CONTROLLER_EPOCH,
                        Znodes.CONTROLLER,
                        Znodes.counter(id)))
                .map(nodes -> new Found(
                        nodes.get(0),
                        nodes.get(1),
                        nodes.get(2),
                        nodes.get(3),
                        nodes.get(4),
                        nodes.get(5),
                        nodes.get(6),
                        counterOnDisk));
    }

    private Future<Void> reconcile(Found found) {
        if (!found.clusterId()
                .map(node -> ClusterIdZnode.parse(node.data()).id())
                .equals(Optional.of(identity.clusterId()))) {
            throw new StartupException(
                    "ZooKeeper no longer holds the cluster " + identity.clusterId() + ".",
                    "Put ZooKeeper's newest data back, then start the broker again. Its logs are untouched.");
        }
        MetadataCounter.refusal(identity.id(), found.counterOnDisk(), found.counter())
                .ifPresent(refusal -> {
                    throw refusal;
                });
        Znode existing = found.registration().orElse(null);
        if (existing != null && existing.ephemeralOwner() == zooKeeper.sessionId()) {
            Future<Void> adopted = existing.czxid() == identity.epoch()
                    ? Future.succeededFuture()
                    : host.onRegistered(existing.czxid());
            return adopted.onSuccess(done -> registered = existing.ephemeralOwner() == zooKeeper.sessionId());
        }
        registered = false;
        if (existing == null) {
            return register(found);
        }
        BrokerZnode other = BrokerZnode.parse(existing.data());
        if (Objects.equals(other.origin(), self.origin())) {
            return register(found);
        }
        if (identity.epoch() != BrokerIdentity.NO_EPOCH) {
            throw taken(other);
        }
        return host.judge(other).compose(verdict -> switch (verdict) {
            case GONE -> register(found);
            case ALIVE -> throw taken(other);
            case UNKNOWN -> awaitExpiry(other);
        });
    }

    private Future<Void> register(Found found) {
        Optional<String> lastRegistered = found.life().map(Znode::text);
        if (lastRegistered.equals(Optional.of(life.name()))) {
            return write(found, List.of()); // Only the session is new.
        }
        boolean disksWentBack = found.counterOnDisk().proposed()
                < CounterZnode.parse(found.counter()).value();
        if (life.isTrustedAfter(lastRegistered) && !disksWentBack) {
            // A mark that no controller has seen yet stays as grave as it is.
            UntrustedZnode mark =
                    found.mark().map(node -> UntrustedZnode.parse(node.data())).orElse(UntrustedZnode.CRASHED);
            return write(found, life.stoppedCleanly() ? List.of() : List.of(marking(found, mark)));
        }
        return quarantine.rule(found.controller()).compose(ruling -> switch (ruling) {
            case WAIT -> attemptLater();
            case REGISTER_MARKED -> write(found, List.of(marking(found, UntrustedZnode.MAY_HAVE_LOST)));
            case REGISTER_UNMARKED ->
                write(
                        found,
                        found.controllerEpoch().stream()
                                .map(epoch -> Write.check(Znodes.CONTROLLER_EPOCH, epoch.version()))
                                .toList());
        });
    }

    /**
     * One transaction, so that no controller sees the broker without its mark. Every registration by Klamm raises the
     * version of the life's node, which keeps two contenders from deleting each other's.
     */
    private Future<Void> write(Found found, List<Write> precautions) {
        int id = identity.id();
        List<Write> writes = new ArrayList<>();
        writes.add(Write.put(Znodes.life(id), found.life(), life.name().getBytes(UTF_8)));
        writes.addAll(precautions);
        found.registration().ifPresent(stale -> {
            writes.add(Write.delete(Znodes.broker(id), stale.version()));
            if (found.controller()
                    .filter(claim -> claim.ephemeralOwner() == stale.ephemeralOwner())
                    .isPresent()) {
                found.controllerEpoch()
                        .ifPresent(epoch -> writes.add(Write.check(Znodes.CONTROLLER_EPOCH, epoch.version())));
                writes.add(Write.delete(Znodes.CONTROLLER, Write.ANY_VERSION));
            }
        });
        writes.add(Write.createEphemeral(Znodes.broker(id), self.toBytes()));
        // The next attempt finds the node, and with it the epoch.
        return zooKeeper.multi(writes).onSuccess(written -> outdated = true).mapEmpty();
    }

    private Write marking(Found found, UntrustedZnode mark) {
        return Write.put(Znodes.untrusted(identity.id()), found.mark(), mark.toBytes());
    }

    private Future<Void> awaitExpiry(BrokerZnode other) {
        if (!waiting) {
            waiting = true;
            waitingSinceMs = loop.nowMs();
            LOG.info(
                    "Broker {} is still registered at {}. Waiting up to {} ms for that session to expire.",
                    identity.id(),
                    other.endpoints().get(0).address(),
                    patienceMs);
        } else if (loop.nowMs() - waitingSinceMs > patienceMs) {
            throw taken(other);
        }
        return attemptLater();
    }

    private Future<Void> attemptLater() {
        loop.schedule(RECHECK_MS, this::attempt);
        return Future.succeededFuture();
    }

    private StartupException taken(BrokerZnode other) {
        return new StartupException(
                "Another live broker has the id " + identity.id() + ", at "
                        + other.endpoints().get(0).address() + ".",
                "Stop it, or give this broker a broker.id and log directories of its own.");
    }

    private void onFailure(Throwable failure) {
        Unexpected.stopBrokerIfError(failure);
        if (stopped) {
            return;
        }
        if (failure instanceof ZooKeeperException known && isWorthRepeating(known)) {
            loop.schedule(RETRY_MS, this::attempt);
            return;
        }
        stopped = true;
        host.onRefused(
                failure instanceof StartupException explained
                        ? explained
                        : new StartupException(
                                "Broker " + identity.id() + " cannot register in ZooKeeper: " + failure.getMessage(),
                                "Check the nodes under /brokers/ids and /klamm, and that their ACLs let this broker write.",
                                failure));
    }

    /** A lost race is; a missing parent would stay missing. */
    private static boolean isWorthRepeating(ZooKeeperException failure) {
        return failure.reason() != Reason.REFUSED
                && !(failure.reason() == Reason.NO_NODE && failure.operationIndex() == 0);
    }
}
