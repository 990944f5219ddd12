package dev.klamm.ops.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a cluster keeps its replicas. A broker that partitions name but that is not listed is down.
 *
 * @param cordoned the brokers that take no new replicas
 */
public record ClusterLayout(List<Broker> brokers, List<Partition> partitions, Set<Integer> cordoned) {
    public ClusterLayout(List<Broker> brokers, List<Partition> partitions) {
        this(brokers, partitions, Set.of());
    }

    public ClusterLayout withCordoned(Set<Integer> brokerIds) {
        return new ClusterLayout(brokers, partitions, brokerIds);
    }

    /** The reassignments in progress. A new replica that is already in sync has nothing to copy, so it counts as old. */
    public List<ReassignmentPlan.Move> movesUnderWay() {
        List<ReassignmentPlan.Move> moves = new ArrayList<>();
        for (Partition partition : partitions) {
            if (partition.isMoving()) {
                List<Integer> from = partition.replicas().stream()
                        .filter(id -> partition.isr().contains(id)
                                || !partition.target().contains(id))
                        .toList();
                moves.add(new ReassignmentPlan.Move(partition.id(), from, partition.target(), partition.bytes()));
            }
        }
        return moves;
    }

    public record Broker(int id, @Nullable String rack) {}

    /**
     * One partition.
     *
     * @param replicas the preferred leader first; during a move, both the old and the new ones
     * @param leader -1 if there is none
     * @param target the replicas after the move that is under way; empty if there is no such move
     * @param bytesByBroker the size of each replica whose broker reported it
     */
    public record Partition(
            TopicPartition id,
            List<Integer> replicas,
            int leader,
            List<Integer> isr,
            List<Integer> target,
            Map<Integer, Long> bytesByBroker) {

        /** Combines a broker's metadata with the reassignment, if any. The latter's replica list is newer, and wins. */
        public static Partition of(
                TopicPartition id,
                List<Integer> replicas,
                int leader,
                List<Integer> isr,
                @Nullable PartitionReassignment move,
                Map<Integer, Long> bytesByBroker) {
            if (move == null) {
                return new Partition(id, replicas, leader, isr, List.of(), bytesByBroker);
            }
            List<Integer> target = new ArrayList<>(move.replicas());
            target.removeAll(move.removingReplicas());
            return new Partition(id, move.replicas(), leader, isr, target, bytesByBroker);
        }

        public boolean isMoving() {
            return !target.isEmpty();
        }

        /** The bytes that a new replica has to copy: the leader's size, or else the largest known one. */
        public long bytes() {
            Long atLeader = bytesByBroker.get(leader);
            return atLeader != null ? atLeader : bytesByBroker.values().stream().reduce(0L, Math::max);
        }

        /** Whether an election would give the partition to its preferred leader. */
        boolean awaitsPreferredLeader() {
            return leader != replicas.get(0) && isr.contains(replicas.get(0));
        }
    }
}
