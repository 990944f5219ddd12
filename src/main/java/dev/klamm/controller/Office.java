package dev.klamm.controller;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.zookeeper.ControllerEpochZnode;
import dev.klamm.zookeeper.ControllerZnode;
import dev.klamm.zookeeper.Write;
import dev.klamm.zookeeper.Znode;
import dev.klamm.zookeeper.Znodes;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The office of controller as ZooKeeper showed it at one moment, and the writes that take it or end a term.
 *
 * @param claim the ephemeral {@code /controller}
 * @param registration that of this broker, if it was made in its current session
 */
record Office(Optional<Znode> epoch, Optional<Znode> claim, long sessionId, Optional<Znode> registration) {
    /** The epoch is read first, so that a write which checks it cannot hit a claim later than the one that was read. */
    static Future<Office> read(ZooKeeperClient zookeeper, int brokerId) {
        return zookeeper
                .getAll(List.of(Znodes.CONTROLLER_EPOCH, Znodes.CONTROLLER, Znodes.broker(brokerId)))
                .map(nodes -> {
                    long session = zookeeper.sessionId();
                    return new Office(
                            nodes.get(0),
                            nodes.get(1),
                            session,
                            nodes.get(2).filter(node -> isOwned(Optional.of(node), session)));
                });
    }

    boolean registered() {
        return registration.isPresent();
    }

    boolean isOurs() {
        return isOwned(claim, sessionId);
    }

    /** The claimant, or -1 if there is none or its claim cannot be read. */
    int holder() {
        try {
            return claim.map(node -> ControllerZnode.parse(node.data()).brokerId())
                    .orElse(ClusterImage.NO_CONTROLLER);
        } catch (IllegalArgumentException unreadable) {
            return ClusterImage.NO_CONTROLLER;
        }
    }

    /** The mandate of the latest controller, or before the first the one that would precede it. */
    Mandate mandateFor(int brokerId) {
        return epoch.map(node -> new Mandate(
                        brokerId, ControllerEpochZnode.parse(node.data()).epoch(), node.version()))
                .orElse(new Mandate(brokerId, 0, -1));
    }

    Mandate nextMandateFor(int brokerId) {
        Mandate last = mandateFor(brokerId);
        return new Mandate(brokerId, last.epoch() + 1, last.epochVersion() + 1);
    }

    /** Raises the epoch and claims the office in one step, in place of the claim that was read. */
    List<Write> take(int brokerId, long wallClockMs) {
        byte[] raised = new ControllerEpochZnode(nextMandateFor(brokerId).epoch()).toBytes();
        List<Write> writes = new ArrayList<>();
        writes.add(epoch.map(node -> Write.set(Znodes.CONTROLLER_EPOCH, raised, node.version()))
                .orElseGet(() -> Write.create(Znodes.CONTROLLER_EPOCH, raised)));
        claim.ifPresent(node -> writes.add(Write.delete(Znodes.CONTROLLER, node.version())));
        writes.add(Write.createEphemeral(Znodes.CONTROLLER, new ControllerZnode(brokerId, wallClockMs).toBytes()));
        return writes;
    }

    /** Removes the claim that was read, and no later one. */
    List<Write> vacate() {
        List<Write> writes = new ArrayList<>();
        epoch.ifPresent(node -> writes.add(Write.check(Znodes.CONTROLLER_EPOCH, node.version())));
        writes.add(Write.delete(Znodes.CONTROLLER, Write.ANY_VERSION));
        return writes;
    }

    private static boolean isOwned(Optional<Znode> node, long session) {
        return session != ZooKeeperClient.NO_SESSION
                && node.isPresent()
                && node.get().ephemeralOwner() == session;
    }
}
