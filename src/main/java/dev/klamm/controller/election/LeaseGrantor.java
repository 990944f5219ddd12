package dev.klamm.controller.election;

import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerLeases;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * Grants leases during one controller's term. A broker that has received all its roles gets one until the earliest
 * moment at which this controller could suspect it. A successor would have to wait a whole failure timeout of its own.
 *
 * <p>A controller grants only while it cannot have been deposed without knowing: all brokers have responded to its
 * pings with no gap as long as the failure timeout, or else ZooKeeper has recently confirmed its controller epoch. So a
 * healthy cluster needs no ZooKeeper for its leases.
 */
public final class LeaseGrantor {
    private final ControllerEpoch controllerEpoch;
    private final ZooKeeperClient zookeeper;
    private final Loop loop;
    private final FailureDetector detector;
    private final BrokerLeases leases;
    private final IntPredicate knowsItsRoles;
    private final long durationMs;
    private long epochValidUntilMs = Long.MIN_VALUE;
    private long lastTickMs;
    private boolean confirmingEpoch;

    public LeaseGrantor(
            ControllerEpoch controllerEpoch,
            ZooKeeperClient zookeeper,
            Loop loop,
            FailureDetector detector,
            BrokerLeases leases,
            IntPredicate knowsItsRoles,
            long durationMs) {
        this.controllerEpoch = controllerEpoch;
        this.zookeeper = zookeeper;
        this.loop = loop;
        this.detector = detector;
        this.leases = leases;
        this.knowsItsRoles = knowsItsRoles;
        this.durationMs = durationMs;
        this.lastTickMs = loop.nowMs();
    }

    public void onTick() {
        long nowMs = loop.nowMs();
        if (nowMs < epochValidUntilMs) {
            detector.lastContactWithAllMs().ifPresent(this::extendEpochFrom);
            grant();
        }
        // After a pause, an embedded ZooKeeper member first needs a moment to notice that its leader has dropped it.
        boolean wasPaused = nowMs - lastTickMs > durationMs;
        lastTickMs = nowMs;
        if (nowMs + durationMs / 2 >= epochValidUntilMs && !confirmingEpoch && !wasPaused) {
            confirmEpoch(nowMs);
        }
    }

    private void grant() {
        Map<Integer, Long> grants = detector.earliestTimeoutsAtMs();
        grants.keySet().removeIf(id -> !knowsItsRoles.test(id));
        leases.grant(grants);
        if (knowsItsRoles.test(controllerEpoch.brokerId())) {
            leases.extendTo(epochValidUntilMs);
        }
    }

    /** A transaction goes through ZooKeeper's quorum. A read could come from a server that was paused with us. */
    private void confirmEpoch(long sentAtMs) {
        confirmingEpoch = true;
        zookeeper
                .multi(List.of(
                        Write.check(ZnodePaths.CONTROLLER_EPOCH, controllerEpoch.epochVersion()),
                        Write.check(ZnodePaths.CONTROLLER, Write.ANY_VERSION)))
                .onComplete(outcome -> {
                    confirmingEpoch = false;
                    if (outcome.succeeded()) {
                        extendEpochFrom(sentAtMs);
                    }
                });
    }

    private void extendEpochFrom(long sinceMs) {
        epochValidUntilMs = Math.max(epochValidUntilMs, sinceMs + durationMs);
    }
}
