package dev.klamm.broker.registration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.klamm.broker.registration.PreviousProcessCheck.Verdict;
import dev.klamm.config.StartupException;
import dev.klamm.log.dir.MetadataCounterFiles.Bounds;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.SessionEvent;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.ZooKeeperException.Reason;
import dev.klamm.zookeeper.znode.BrokerZnode;
import dev.klamm.zookeeper.znode.ClusterIdZnode;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.UntrustedZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps {@code /brokers/ids/N} registered in the broker's current session. Every attempt reads first and writes
 * conditionally, so one whose outcome is unknown is simply repeated. Confined to one event loop.
 */
public final class BrokerRegistrar {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerRegistrar.class);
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

    private record StoredState(
            Optional<Znode> clusterId,
            Optional<Znode> incarnation,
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
    private final Incarnation incarnation;
    private final MetadataCounter counter;
    private final long expiryTimeoutMs;
    private final Host host;
    private final MixedClusterRejoin rejoin;
    private long awaitingExpirySinceMs;
    private boolean awaitingExpiry;
    private boolean attempting;
    private boolean needsAnotherAttempt;
    private boolean stopped;
    private volatile boolean registered;

    /** Waits up to {@code expiryTimeoutMs} for the expiry of an existing registration whose owner may be dead. */
    public BrokerRegistrar(
            Loop loop,
            ZooKeeperClient zooKeeper,
            BrokerIdentity identity,
            BrokerZnode self,
            Incarnation incarnation,
            MetadataCounter counter,
            long expiryTimeoutMs,
            Host host) {
        this.loop = loop;
        this.zooKeeper = zooKeeper;
        this.identity = identity;
        this.self = self;
        this.incarnation = incarnation;
        this.counter = counter;
        this.expiryTimeoutMs = expiryTimeoutMs;
        this.host = host;
        this.rejoin = new MixedClusterRejoin(loop, zooKeeper, identity.id(), 2 * expiryTimeoutMs);
    }

    public void start() {
        zooKeeper.onSession(event -> {
            if (event == SessionEvent.EXPIRED) {
                registered = false;
            }
        });
        zooKeeper.watch(ZnodePaths.broker(identity.id()), this::attempt);
        attempt();
    }

    public void stop() {
        stopped = true;
        zooKeeper.close();
    }

    /** Safe on any thread. */
    public boolean isRegistered() {
        return registered;
    }

    private void attempt() {
        needsAnotherAttempt = attempting;
        if (attempting || stopped) {
            return;
        }
        attempting = true;
        read().compose(this::reconcile).onComplete(outcome -> {
            attempting = false;
            if (outcome.failed()) {
                onFailure(outcome.cause());
            } else if (needsAnotherAttempt) {
                attempt();
            }
        });
    }

    /** The order matters: a znode whose version guards a write is read before the znodes that it guards. */
    private Future<StoredState> read() {
        int id = identity.id();
        Bounds counterOnDisk = counter.bounds();
        return zooKeeper
                .getAll(List.of(
                        ZnodePaths.CLUSTER_ID,
                        ZnodePaths.incarnation(id),
                        ZnodePaths.broker(id),
                        ZnodePaths.untrusted(id),
                        ZnodePaths.CONTROLLER_EPOCH,
                        ZnodePaths.CONTROLLER,
                        ZnodePaths.counter(id)))
                .map(nodes -> new StoredState(
                        nodes.get(0),
                        nodes.get(1),
                        nodes.get(2),
                        nodes.get(3),
                        nodes.get(4),
                        nodes.get(5),
                        nodes.get(6),
                        counterOnDisk));
    }

    private Future<Void> reconcile(StoredState stored) {
        if (!stored.clusterId()
                .map(node -> ClusterIdZnode.parse(node.data()).id())
                .equals(Optional.of(identity.clusterId()))) {
            throw new StartupException(
                    "ZooKeeper no longer holds the cluster " + identity.clusterId() + ".",
                    "Put ZooKeeper's newest data back, or stop all brokers and run klamm restore for each. The logs"
                            + " are untouched.");
        }
        MetadataCounter.refusal(identity.id(), stored.counterOnDisk(), stored.counter())
                .ifPresent(refusal -> {
                    throw refusal;
                });
        Znode existing = stored.registration().orElse(null);
        if (existing != null && existing.ephemeralOwner() == zooKeeper.sessionId()) {
            Future<Void> adopted = existing.czxid() == identity.epoch()
                    ? Future.succeededFuture()
                    : host.onRegistered(existing.czxid());
            return adopted.onSuccess(done -> registered = existing.ephemeralOwner() == zooKeeper.sessionId());
        }
        registered = false;
        if (existing == null) {
            return register(stored);
        }
        BrokerZnode other = BrokerZnode.parse(existing.data());
        if (Objects.equals(other.origin(), self.origin())) {
            return register(stored);
        }
        if (identity.epoch() != BrokerIdentity.NO_EPOCH) {
            throw idInUse(other);
        }
        return host.judge(other).compose(verdict -> switch (verdict) {
            case GONE -> register(stored);
            case ALIVE -> throw idInUse(other);
            case UNKNOWN -> awaitExpiry(other);
        });
    }

    private Future<Void> register(StoredState stored) {
        Optional<String> lastRegistered = stored.incarnation().map(Znode::text);
        if (lastRegistered.equals(Optional.of(incarnation.name()))) {
            return write(stored, List.of()); // Only the session is new.
        }
        boolean disksAreOlderCopy = stored.counterOnDisk().proposed()
                < CounterZnode.parse(stored.counter()).value();
        if (incarnation.isTrustedAfter(lastRegistered) && !disksAreOlderCopy) {
            // A mark that no controller has handled yet is kept, since it may be MAY_HAVE_LOST, which outweighs
            // CRASHED.
            UntrustedZnode mark =
                    stored.mark().map(node -> UntrustedZnode.parse(node.data())).orElse(UntrustedZnode.CRASHED);
            return write(stored, incarnation.stoppedCleanly() ? List.of() : List.of(untrustedMark(stored, mark)));
        }
        return rejoin.decide(stored.controller()).compose(decision -> switch (decision) {
            case WAIT -> attemptLater();
            case REGISTER_MARKED -> write(stored, List.of(untrustedMark(stored, UntrustedZnode.MAY_HAVE_LOST)));
            case REGISTER_UNMARKED ->
                write(
                        stored,
                        stored.controllerEpoch().stream()
                                .map(epoch -> Write.check(ZnodePaths.CONTROLLER_EPOCH, epoch.version()))
                                .toList());
        });
    }

    /**
     * One transaction, so that no controller sees the broker without its untrusted mark. Every registration by Klamm
     * raises the version of the incarnation znode, so two processes with one id cannot unregister each other.
     */
    private Future<Void> write(StoredState stored, List<Write> extraWrites) {
        int id = identity.id();
        List<Write> writes = new ArrayList<>();
        writes.add(Write.put(
                ZnodePaths.incarnation(id),
                stored.incarnation(),
                incarnation.name().getBytes(UTF_8)));
        writes.addAll(extraWrites);
        stored.registration().ifPresent(stale -> {
            writes.add(Write.delete(ZnodePaths.broker(id), stale.version()));
            if (stored.controller()
                    .filter(claim -> claim.ephemeralOwner() == stale.ephemeralOwner())
                    .isPresent()) {
                stored.controllerEpoch()
                        .ifPresent(epoch -> writes.add(Write.check(ZnodePaths.CONTROLLER_EPOCH, epoch.version())));
                writes.add(Write.delete(ZnodePaths.CONTROLLER, Write.ANY_VERSION));
            }
        });
        writes.add(Write.createEphemeral(ZnodePaths.broker(id), self.toBytes()));
        // The next attempt reads the new znode, whose czxid is the broker epoch.
        return zooKeeper
                .multi(writes)
                .onSuccess(written -> needsAnotherAttempt = true)
                .mapEmpty();
    }

    private Write untrustedMark(StoredState stored, UntrustedZnode mark) {
        return Write.put(ZnodePaths.untrusted(identity.id()), stored.mark(), mark.toBytes());
    }

    private Future<Void> awaitExpiry(BrokerZnode other) {
        if (!awaitingExpiry) {
            awaitingExpiry = true;
            awaitingExpirySinceMs = loop.nowMs();
            LOG.info(
                    "Broker {} is still registered at {}. Waiting up to {} ms for that session to expire.",
                    identity.id(),
                    other.endpoints().get(0).address(),
                    expiryTimeoutMs);
        } else if (loop.nowMs() - awaitingExpirySinceMs > expiryTimeoutMs) {
            throw idInUse(other);
        }
        return attemptLater();
    }

    private Future<Void> attemptLater() {
        loop.schedule(RECHECK_MS, this::attempt);
        return Future.succeededFuture();
    }

    private StartupException idInUse(BrokerZnode other) {
        return new StartupException(
                "Another live broker has the id " + identity.id() + ", at "
                        + other.endpoints().get(0).address() + ".",
                "Stop it, or give this broker a broker.id and log directories of its own.");
    }

    private void onFailure(Throwable failure) {
        UnexpectedErrors.stopBrokerIfError(failure);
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

    /** A lost race is worth a retry. An ACL denial or a missing parent znode would only fail again. */
    private static boolean isWorthRepeating(ZooKeeperException failure) {
        return failure.reason() != Reason.REFUSED
                && !(failure.reason() == Reason.NO_NODE && failure.operationIndex() == 0);
    }
}
