package dev.klamm.controller.election;

import dev.klamm.controller.election.BrokerPinger.Contact;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Supplier;

/**
 * Renews the lease of a broker that is not the controller, from the responses to its pings.
 *
 * <p>A Kafka controller responds to pings but grants no leases. Under it, unbroken contact counts as a lease, and after
 * each gap the broker first checks its roles in ZooKeeper.
 */
public final class LeaseHolder {
    private final BrokerIdentity self;
    private final ZooKeeperClient zookeeper;
    private final Loop loop;
    private final Supplier<Future<Void>> verifyRoles;
    private final Runnable onControllerLost;
    private final long durationMs;
    private long contactUntilMs = Long.MIN_VALUE;
    /** Counts the gaps in contact. A check of the roles is valid until the next gap. */
    private long contactGaps;

    private long gapsAtLastRoleCheck = -1;
    private boolean checkingRoles;
    /** When the lease was last held, or its absence last reported. */
    private long lastHeldAtMs;

    public LeaseHolder(
            BrokerIdentity self,
            ZooKeeperClient zookeeper,
            Loop loop,
            Supplier<Future<Void>> verifyRoles,
            Runnable onControllerLost,
            long durationMs) {
        this.self = self;
        this.zookeeper = zookeeper;
        this.loop = loop;
        this.verifyRoles = verifyRoles;
        this.onControllerLost = onControllerLost;
        this.durationMs = durationMs;
        this.lastHeldAtMs = loop.nowMs();
    }

    public void onTick(Contact withController) {
        long nowMs = loop.nowMs();
        if (nowMs >= contactUntilMs) {
            contactGaps++;
        }
        contactUntilMs = withController.sentAtMs() + durationMs;
        if (nowMs >= contactUntilMs) {
            return;
        }
        if (withController.leaseMs().isPresent()) {
            self.leases()
                    .extendTo(
                            withController.sentAtMs() + withController.leaseMs().getAsLong());
            reportIfRefused(nowMs);
        } else if (gapsAtLastRoleCheck == contactGaps) {
            self.leases().extendTo(contactUntilMs);
        } else if (!checkingRoles) {
            checkRoles();
        }
    }

    /** A controller that responds but keeps granting no lease cannot reach this broker to tell it of new leaders. */
    private void reportIfRefused(long nowMs) {
        if (self.leases().isHeld(nowMs)) {
            lastHeldAtMs = nowMs;
        } else if (nowMs - lastHeldAtMs > 2 * durationMs) {
            lastHeldAtMs = nowMs;
            onControllerLost.run();
        }
    }

    /** The transaction goes through ZooKeeper's quorum, so that the reads after it are not stale. */
    private void checkRoles() {
        checkingRoles = true;
        long gapsBefore = contactGaps;
        zookeeper
                .multi(List.of(Write.check(ZnodePaths.broker(self.id()), Write.ANY_VERSION)))
                .compose(registered -> verifyRoles.get())
                .onComplete(outcome -> {
                    checkingRoles = false;
                    if (outcome.succeeded()) {
                        gapsAtLastRoleCheck = gapsBefore;
                    }
                });
    }
}
