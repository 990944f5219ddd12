package dev.klamm.controller;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.controller.Liveness.Verdict;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.Loop;
import dev.klamm.loop.Unexpected;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.BrokerLeases;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.zookeeper.SessionEvent;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One broker's part in having a controller. It stands for election once it is registered, runs the {@link Controller}
 * if it wins, and otherwise watches the winner and deposes it if it seems to have failed. Whatever happens, it looks at
 * ZooKeeper again and acts on what it finds, which also settles writes whose outcome was unknown.
 */
public final class ControllerNode {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerNode.class);
    private static final long RETRY_MS = 100;
    private static final String CALLS_OUT = "calls out";

    private record Reign(Mandate mandate, Controller controller, LeaseGrantor grantor) {}

    private final BrokerIdentity self;
    private final int brokerId;
    private final BrokerLeases leases;
    private final BrokerConfig config;
    private final Surroundings environment;
    private final ZooKeeperClient zookeeper;
    private final Loop loop;
    private final ControllerListener listener;
    private final long failureTimeoutMs;
    private final long tickMs;
    private final long leaseMs;
    private final LeaseHolder leaseHolder;
    private final FailureDetector detector;
    private final Restraint restraint;
    private final List<Runnable> subscriptions = new ArrayList<>();
    private final FaultLog faults = new FaultLog(LOG);
    private final Promise<Void> resigned = Promise.promise();
    private @Nullable Reign reign;
    private Optional<Znode> ownRegistration = Optional.empty();
    /** Whether this broker could not call out at the last tick. */
    private boolean cutOff;

    private int lastHolder = ClusterImage.NO_CONTROLLER;
    /** Whether a claim of ours is to be given up. */
    private boolean steppingDown;

    private boolean retired;
    private boolean looking;
    private boolean lookAgain;
    private long nextLookMs = Long.MAX_VALUE;

    public ControllerNode(
            BrokerIdentity self, BrokerConfig config, Surroundings environment, ControllerListener listener) {
        this.self = self;
        this.brokerId = self.id();
        this.leases = self.leases();
        this.config = config;
        this.environment = environment;
        this.zookeeper = environment.zookeeper();
        this.loop = environment.loop();
        this.listener = listener;
        this.failureTimeoutMs = config.get(Settings.FAILURE_DETECTION_TIMEOUT_MS);
        this.tickMs = Liveness.tickMsFor(failureTimeoutMs);
        // Another broker counts the silence from its own last ping, which may have come before ours.
        this.leaseMs = failureTimeoutMs - 2 * tickMs;
        this.leaseHolder =
                new LeaseHolder(self, zookeeper, loop, listener::verifyRoles, listener::onControllerLost, leaseMs);
        this.detector = new FailureDetector(
                self,
                () -> ownRegistration.flatMap(
                        node -> Registration.of(brokerId, node, config.interBrokerListenerName())),
                environment.dial(),
                loop,
                failureTimeoutMs,
                this::onVerdict);
        this.restraint = new Restraint(failureTimeoutMs);
    }

    /** May be called before the broker registers. */
    public void start() {
        subscriptions.add(zookeeper.watch(Znodes.CONTROLLER, this::look));
        subscriptions.add(zookeeper.watch(Znodes.broker(brokerId), this::look));
        subscriptions.add(zookeeper.onSession(event -> {
            if (event == SessionEvent.EXPIRED) {
                leaveOffice();
            }
        }));
        look();
        tick();
    }

    /** Gives up the office if this broker holds it, and never stands again. Completes after one attempt at ZooKeeper. */
    public Future<Void> resign() {
        if (!retired) {
            retired = true;
            boolean mayHoldClaim = reign != null || looking || steppingDown;
            subscriptions.forEach(Runnable::run);
            leaveOffice();
            detector.watchOnly(List.of());
            if (mayHoldClaim) {
                Office.read(zookeeper, brokerId)
                        .compose(office -> office.isOurs() ? write(office.vacate()) : Future.succeededFuture())
                        .onComplete(attempt -> resigned.complete());
            } else {
                resigned.complete();
            }
        }
        return resigned.future();
    }

    public <Q, R> Future<R> handle(ControllerApi<Q, R> type, Q request) {
        return reign == null
                ? Future.succeededFuture(type.refusal().apply(request, Errors.NOT_CONTROLLER))
                : reign.controller().submit(type, request);
    }

    private void tick() {
        if (retired) {
            return;
        }
        loop.schedule(tickMs, this::tick);
        if (detector.onTick() && reign != null) {
            reign.controller().onVerdict();
        }
        checkCallsOut();
        if (self.isStalled()) {
            return; // The others take it for silent and may replace it, so it neither grants nor holds a lease.
        }
        if (reign != null) {
            reign.grantor().onTick();
        } else {
            detector.lastContactWith(lastHolder).ifPresent(leaseHolder::onTick);
        }
    }

    /** A controller that cannot call out would take every role from brokers that are well. */
    private void checkCallsOut() {
        Optional<Integer> unreachable = detector.callableSuspect();
        boolean wasCutOff = cutOff;
        cutOff = unreachable.isPresent();
        if (cutOff) {
            faults.warn(
                    CALLS_OUT,
                    "This broker cannot call broker {}, which is well and can call this one. It leaves its roles to"
                            + " others. Check the firewall, routes and name resolution for its outgoing connections.",
                    unreachable.get());
            if (reign != null) {
                steppingDown = true;
                leaveOffice();
                look();
            }
        } else if (wasCutOff) {
            faults.ended(CALLS_OUT, "This broker can call out again, or the other broker has gone.");
            look();
        }
    }

    private void onVerdict(int otherId) {
        checkCallsOut();
        if (reign == null) {
            if (detector.verdictOn(otherId) == Verdict.SUSPECT) {
                look();
            }
        } else if (detector.suspectsMost() && restraint.resignations().allows(loop.nowMs())) {
            LOG.warn("This broker cannot reach most others, so it resigns as the controller.");
            restraint.resignations().record(loop.nowMs());
            steppingDown = true;
            leaveOffice();
            look();
        } else {
            reign.controller().onVerdict();
        }
    }

    private void look() {
        lookAgain = true;
        if (looking || retired) {
            return;
        }
        looking = true;
        lookAgain = false;
        Office.read(zookeeper, brokerId).compose(this::actOn).onComplete(outcome -> {
            looking = false;
            if (outcome.failed()) {
                if (!(outcome.cause() instanceof ZooKeeperException)) {
                    Unexpected.stopBrokerIfError(outcome.cause());
                    faults.error(
                            Znodes.CONTROLLER_EPOCH,
                            "This broker cannot take part in electing a controller.",
                            outcome.cause());
                    forgetOffice();
                }
                lookAfter(outcome.cause() instanceof ZooKeeperException ? RETRY_MS : failureTimeoutMs);
            }
            if (lookAgain) {
                look();
            }
        });
    }

    /** Only the earliest wish counts, since each look asks anew. */
    private void lookAfter(long delayMs) {
        long dueMs = loop.nowMs() + delayMs;
        if (dueMs < nextLookMs) {
            nextLookMs = dueMs;
            loop.schedule(delayMs, () -> {
                if (nextLookMs == dueMs) {
                    nextLookMs = Long.MAX_VALUE;
                    look();
                }
            });
        }
    }

    private Future<Void> actOn(Office office) {
        if (retired) {
            return Future.succeededFuture();
        }
        if (office.claim().isPresent()) {
            restraint.onOfficeHeld();
        } else if (lastHolder != ClusterImage.NO_CONTROLLER) {
            listener.onControllerLost();
        }
        lastHolder = office.holder();
        ownRegistration = office.registration();
        if (office.isOurs()) {
            if (steppingDown) {
                return write(office.vacate());
            }
            enterOffice(office.mandateFor(brokerId));
            return Future.succeededFuture();
        }
        steppingDown = false;
        leaveOffice();
        // A claim in our name from another session is left over: the registration shows that its process is gone.
        return office.claim().isEmpty() || lastHolder == brokerId ? stand(office) : watchHolder(office);
    }

    private Future<Void> stand(Office office) {
        if (!office.registered()) {
            return Future.succeededFuture();
        }
        if (self.isStalled()) {
            lookAfter(failureTimeoutMs / 3);
            return Future.succeededFuture();
        }
        Optional<Integer> fitter = detector.callableSuspect();
        if (fitter.isEmpty()) {
            return claim(office);
        }
        // This broker cannot call out, so it stands only if the other cannot.
        lookAfter(failureTimeoutMs);
        return zookeeper
                .get(Znodes.broker(fitter.get()))
                .compose(registration -> registration.isPresent() ? Future.succeededFuture() : claim(office));
    }

    private Future<Void> claim(Office office) {
        long waitMs = office.claim().isEmpty() ? restraint.waitBeforeStandingMs(loop.nowMs()) : 0;
        if (waitMs > 0) {
            lookAfter(waitMs);
            return Future.succeededFuture();
        }
        return write(office.take(brokerId, loop.wallClockMs())).map(won -> {
            enterOffice(office.nextMandateFor(brokerId));
            return null;
        });
    }

    private Future<Void> watchHolder(Office office) {
        int holder = office.holder();
        return zookeeper.get(Znodes.broker(holder)).compose(node -> {
            Optional<Registration> controller =
                    node.flatMap(found -> Registration.of(holder, found, config.interBrokerListenerName()));
            if (retired || controller.isEmpty()) {
                detector.watchOnly(List.of());
                return Future.succeededFuture();
            }
            detector.watchOnlyController(controller.get());
            if (detector.verdictOn(holder) != Verdict.SUSPECT) {
                return Future.succeededFuture();
            }
            listener.onControllerLost();
            lookAfter(failureTimeoutMs);
            Damping deposals = restraint.deposalsOf(controller.get());
            if (!office.registered() || cutOff || !deposals.allows(loop.nowMs())) {
                return Future.succeededFuture();
            }
            return write(office.vacate()).map(deposed -> {
                LOG.info("The controller, broker {}, does not answer. This broker has called an election.", holder);
                deposals.record(loop.nowMs());
                return null;
            });
        });
    }

    private Future<Void> write(List<Write> writes) {
        return zookeeper.multi(writes).mapEmpty();
    }

    private void enterOffice(Mandate mandate) {
        if (retired || (reign != null && reign.mandate().equals(mandate))) {
            return;
        }
        leaveOffice();
        LOG.info("This broker is the controller, in epoch {}.", mandate.epoch());
        var controller = new Controller(
                mandate,
                config,
                environment,
                detector,
                listener::onEvent,
                () -> onFenced(mandate),
                cause -> onUnexpected(mandate, cause));
        var grantor = new LeaseGrantor(mandate, zookeeper, loop, detector, leases, controller::hasInformed, leaseMs);
        reign = new Reign(mandate, controller, grantor);
        listener.onEvent(new ClusterEvent.ControllerElected(brokerId, mandate.epoch()));
        controller.start();
        grantor.onTick();
    }

    private void onFenced(Mandate mandate) {
        if (reign != null && reign.mandate().equals(mandate)) {
            leaveOffice();
            look();
        }
    }

    /** The successor reads everything anew, even if it is this broker. */
    private void onUnexpected(Mandate mandate, Throwable cause) {
        if (reign != null && reign.mandate().equals(mandate)) {
            faults.error(Znodes.CONTROLLER, "The controller has failed unexpectedly, and resigns.", cause);
            restraint.onTermFailed(loop.nowMs());
            forgetOffice();
            look();
        }
    }

    /** After an exception, which may have left the term or the pings half begun. The next look starts afresh. */
    private void forgetOffice() {
        steppingDown = true;
        leaveOffice();
        detector.watchOnly(List.of());
    }

    private void leaveOffice() {
        Reign ended = reign;
        if (ended != null) {
            reign = null;
            leases.revokeAll(); // The broker that deposed this one may move its partitions at once.
            restraint.onOfficeLost(loop.nowMs());
            ended.controller().end();
            if (!retired) {
                LOG.info("This broker is no longer the controller.");
            }
            listener.onEvent(new ClusterEvent.ControllerResigned(
                    brokerId, ended.mandate().epoch()));
        }
    }
}
