package dev.klamm.controller;

import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerLeases;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * Grants leases during one controller's term. A broker that has heard all its roles gets one until the moment at which
 * this controller could first suspect it. A successor would have to wait a whole failure timeout of its own.
 *
 * <p>A controller grants only while it cannot have been deposed unawares: all brokers have answered its pings with no
 * gap as long as the failure timeout, or else ZooKeeper has lately confirmed its mandate. So a healthy cluster needs no
 * ZooKeeper for its leases.
 */
final class LeaseGrantor {
    private final Mandate mandate;
    private final ZooKeeperClient zookeeper;
    private final Loop loop;
    private final FailureDetector detector;
    private final BrokerLeases leases;
    private final IntPredicate knowsItsRoles;
    private final long durationMs;
    private long mandateHoldsUntilMs = Long.MIN_VALUE;
    private long lastTickMs;
    private boolean checking;

    LeaseGrantor(
            Mandate mandate,
            ZooKeeperClient zookeeper,
            Loop loop,
            FailureDetector detector,
            BrokerLeases leases,
            IntPredicate knowsItsRoles,
            long durationMs) {
        this.mandate = mandate;
        this.zookeeper = zookeeper;
        this.loop = loop;
        this.detector = detector;
        this.leases = leases;
        this.knowsItsRoles = knowsItsRoles;
        this.durationMs = durationMs;
        this.lastTickMs = loop.nowMs();
    }

    void onTick() {
        long nowMs = loop.nowMs();
        if (nowMs < mandateHoldsUntilMs) {
            detector.lastContactWithAllMs().ifPresent(this::extendMandateFrom);
            grant();
        }
        // After a pause, an embedded ZooKeeper member first needs a moment to notice that its leader has dropped it.
        boolean justWoke = nowMs - lastTickMs > durationMs;
        lastTickMs = nowMs;
        if (nowMs + durationMs / 2 >= mandateHoldsUntilMs && !checking && !justWoke) {
            checkMandate(nowMs);
        }
    }

    private void grant() {
        Map<Integer, Long> grants = detector.earliestTimeoutsAtMs();
        grants.keySet().removeIf(id -> !knowsItsRoles.test(id));
        leases.grant(grants);
        if (knowsItsRoles.test(mandate.brokerId())) {
            leases.extendTo(mandateHoldsUntilMs);
        }
    }

    /** A transaction goes through ZooKeeper's quorum. A read could come from a member that was frozen with us. */
    private void checkMandate(long sentAtMs) {
        checking = true;
        zookeeper
                .multi(List.of(
                        Write.check(Znodes.CONTROLLER_EPOCH, mandate.epochVersion()),
                        Write.check(Znodes.CONTROLLER, Write.ANY_VERSION)))
                .onComplete(outcome -> {
                    checking = false;
                    if (outcome.succeeded()) {
                        extendMandateFrom(sentAtMs);
                    }
                });
    }

    private void extendMandateFrom(long sinceMs) {
        mandateHoldsUntilMs = Math.max(mandateHoldsUntilMs, sinceMs + durationMs);
    }
}
