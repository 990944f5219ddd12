package dev.klamm.controller.operations;

import static java.util.Objects.requireNonNull;

import dev.klamm.controller.mirror.AdminZnode;
import dev.klamm.controller.mirror.MirroredPartition;
import dev.klamm.controller.mirror.ZooKeeperMirror;
import dev.klamm.zookeeper.znode.ReassignmentZnode;
import dev.klamm.zookeeper.znode.Znode;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The plan in {@code /admin/reassign_partitions}. It is accepted or rejected as a whole. A partition is removed from it
 * once its reassignment is finished, cancelled or replaced. The znode is deleted with the last, which tools wait for.
 */
final class ZnodeReassignments {
    private final AdminZnode znode;
    private final ZooKeeperMirror mirror;
    private final ReassignmentWriter writer;
    /** The plan whose moves have been begun. */
    private Map<TopicPartition, List<Integer>> begun = Map.of();

    private @Nullable Znode begunFrom;

    ZnodeReassignments(AdminZnode znode, ZooKeeperMirror mirror, ReassignmentWriter writer) {
        this.znode = znode;
        this.mirror = mirror;
        this.writer = writer;
    }

    /** Begins the moves of a plan that is new, or new to this controller. */
    Future<Void> begin() {
        Znode node = znode.node().orElse(null);
        if (node == null || isBegun(node)) {
            return Future.succeededFuture();
        }
        Map<TopicPartition, List<Integer>> plan;
        try {
            plan = ReassignmentZnode.parse(node.data()).targets();
        } catch (IllegalArgumentException unreadable) {
            return znode.refuse(unreadable);
        }
        Map<MirroredPartition, List<Integer>> targets = new LinkedHashMap<>();
        for (var move : plan.entrySet()) {
            Optional<PartitionRefusal> refusal = writer.check(move.getKey(), move.getValue());
            if (refusal.isPresent()) {
                return znode.refuse(refusal.get().message());
            }
            targets.put(requireNonNull(mirror.livePartition(move.getKey())), move.getValue());
        }
        return writer.advance(targets, Map.of()).map(stored -> onBegun(plan));
    }

    /** Leaves only the moves that are still under way. */
    Future<Void> prune() {
        if (znode.node().isEmpty()) {
            return Future.succeededFuture();
        }
        Map<TopicPartition, List<Integer>> left = new LinkedHashMap<>(begun);
        left.entrySet().removeIf(move -> !isUnderWay(move.getKey(), move.getValue()));
        if (left.isEmpty()) {
            return znode.remove();
        }
        return left.size() == begun.size()
                ? Future.succeededFuture()
                : znode.replace(new ReassignmentZnode(left).toBytes()).map(stored -> onBegun(left));
    }

    private boolean isBegun(Znode node) {
        return begunFrom != null && begunFrom.czxid() == node.czxid() && begunFrom.version() == node.version();
    }

    private @Nullable Void onBegun(Map<TopicPartition, List<Integer>> plan) {
        begun = plan;
        begunFrom = znode.node().orElseThrow();
        return null;
    }

    private boolean isUnderWay(TopicPartition name, List<Integer> target) {
        MirroredPartition partition = mirror.livePartition(name);
        return partition != null
                && partition.replicas().isMoving()
                && partition.replicas().target().equals(target);
    }
}
