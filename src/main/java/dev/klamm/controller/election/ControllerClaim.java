package dev.klamm.controller.election;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.znode.ControllerEpochZnode;
import dev.klamm.zookeeper.znode.ControllerZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.Znode;
import dev.klamm.zookeeper.znode.ZnodePaths;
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
public record ControllerClaim(
        Optional<Znode> epoch, Optional<Znode> controllerZnode, long sessionId, Optional<Znode> registration) {
    /** The epoch is read first, so that a write which checks it cannot hit a claim later than the one that was read. */
    public static Future<ControllerClaim> read(ZooKeeperClient zookeeper, int brokerId) {
        return zookeeper
                .getAll(List.of(ZnodePaths.CONTROLLER_EPOCH, ZnodePaths.CONTROLLER, ZnodePaths.broker(brokerId)))
                .map(nodes -> {
                    long session = zookeeper.sessionId();
                    return new ControllerClaim(
                            nodes.get(0),
                            nodes.get(1),
                            session,
                            nodes.get(2).filter(node -> isOwned(Optional.of(node), session)));
                });
    }

    public boolean registered() {
        return registration.isPresent();
    }

    public boolean isOurs() {
        return isOwned(controllerZnode, sessionId);
    }

    /** The claimant, or -1 if there is none or its claim cannot be read. */
    public int holder() {
        try {
            return controllerZnode
                    .map(node -> ControllerZnode.parse(node.data()).brokerId())
                    .orElse(ClusterImage.NO_CONTROLLER);
        } catch (IllegalArgumentException unreadable) {
            return ClusterImage.NO_CONTROLLER;
        }
    }

    /** The mandate of the latest controller, or before the first the one that would precede it. */
    public ControllerEpoch epochFor(int brokerId) {
        return epoch.map(node -> new ControllerEpoch(
                        brokerId, ControllerEpochZnode.parse(node.data()).epoch(), node.version()))
                .orElse(new ControllerEpoch(brokerId, 0, -1));
    }

    public ControllerEpoch nextEpochFor(int brokerId) {
        ControllerEpoch last = epochFor(brokerId);
        return new ControllerEpoch(brokerId, last.epoch() + 1, last.epochVersion() + 1);
    }

    /** Raises the epoch and claims the office in one step, in place of the claim that was read. */
    public List<Write> take(int brokerId, long wallClockMs) {
        byte[] raised = new ControllerEpochZnode(nextEpochFor(brokerId).epoch()).toBytes();
        List<Write> writes = new ArrayList<>();
        writes.add(epoch.map(node -> Write.set(ZnodePaths.CONTROLLER_EPOCH, raised, node.version()))
                .orElseGet(() -> Write.create(ZnodePaths.CONTROLLER_EPOCH, raised)));
        controllerZnode.ifPresent(node -> writes.add(Write.delete(ZnodePaths.CONTROLLER, node.version())));
        writes.add(Write.createEphemeral(ZnodePaths.CONTROLLER, new ControllerZnode(brokerId, wallClockMs).toBytes()));
        return writes;
    }

    /** Removes the claim that was read, and no later one. */
    public List<Write> release() {
        List<Write> writes = new ArrayList<>();
        epoch.ifPresent(node -> writes.add(Write.check(ZnodePaths.CONTROLLER_EPOCH, node.version())));
        writes.add(Write.delete(ZnodePaths.CONTROLLER, Write.ANY_VERSION));
        return writes;
    }

    private static boolean isOwned(Optional<Znode> node, long session) {
        return session != ZooKeeperClient.NO_SESSION
                && node.isPresent()
                && node.get().ephemeralOwner() == session;
    }
}
