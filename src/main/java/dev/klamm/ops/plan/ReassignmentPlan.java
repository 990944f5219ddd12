package dev.klamm.ops.plan;

import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What to change, and what each broker holds before and after.
 *
 * @param elections the partitions to hand to their preferred leaders once the moves have ended
 */
public record ReassignmentPlan(List<Move> moves, List<TopicPartition> elections, List<BrokerChange> brokers) {
    /** A new list of replicas. One that only changes their order copies nothing. */
    public record Move(TopicPartition partition, List<Integer> from, List<Integer> to, long partitionBytes) {
        public List<Integer> added() {
            return to.stream().filter(id -> !from.contains(id)).toList();
        }

        public long bytesToCopy() {
            return partitionBytes * added().size();
        }
    }

    public record Load(int replicas, int leaders, long bytes) {}

    public record BrokerChange(int id, @Nullable String rack, Load before, Load after) {}

    public boolean isEmpty() {
        return moves.isEmpty() && elections.isEmpty();
    }

    public int replicasToCopy() {
        return moves.stream().mapToInt(move -> move.added().size()).sum();
    }

    public long bytesToCopy() {
        return moves.stream().mapToLong(Move::bytesToCopy).sum();
    }
}
