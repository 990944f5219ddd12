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
 * The controller's znodes as read at one moment, and the writes that claim or release the controller role.
 *
 * @param controllerZnode the ephemeral {@code /controller}
 * @param registration this broker's, if it was made in its current session
 */
public record ControllerClaim(
        Optional<Znode> epoch, Optional<Znode> controllerZnode, long sessionId, Optional<Znode> registration) {
    /** The epoch is read first, so that a write which checks its version cannot affect a later {@code /controller}. */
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

    /** The broker id in {@code /controller}, or -1 if the znode is missing or malformed. */
    public int holder() {
        try {
            return controllerZnode
                    .map(node -> ControllerZnode.parse(node.data()).brokerId())
                    .orElse(ClusterImage.NO_CONTROLLER);
        } catch (IllegalArgumentException unreadable) {
            return ClusterImage.NO_CONTROLLER;
        }
    }

    /** The stored controller epoch, or epoch 0 if there has been no controller yet. */
    public ControllerEpoch epochFor(int brokerId) {
        return epoch.map(node -> new ControllerEpoch(
                        brokerId, ControllerEpochZnode.parse(node.data()).epoch(), node.version()))
                .orElse(new ControllerEpoch(brokerId, 0, -1));
    }

    public ControllerEpoch nextEpochFor(int brokerId) {
        ControllerEpoch last = epochFor(brokerId);
        return new ControllerEpoch(brokerId, last.epoch() + 1, last.epochVersion() + 1);
    }

    /** One transaction that raises the epoch and creates {@code /controller}, replacing the one that was read. */
    public List<Write> take(int brokerId, long wallClockMs) {
        byte[] raised = new ControllerEpochZnode(nextEpochFor(brokerId).epoch()).toBytes();
        List<Write> writes = new ArrayList<>();
        writes.add(epoch.map(node -> Write.set(ZnodePaths.CONTROLLER_EPOCH, raised, node.version()))
                .orElseGet(() -> Write.create(ZnodePaths.CONTROLLER_EPOCH, raised)));
        controllerZnode.ifPresent(node -> writes.add(Write.delete(ZnodePaths.CONTROLLER, node.version())));
        writes.add(Write.createEphemeral(ZnodePaths.CONTROLLER, new ControllerZnode(brokerId, wallClockMs).toBytes()));
        return writes;
    }

    /** Deletes the {@code /controller} that was read, and no later one. */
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
