package dev.klamm.ops.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What to change, and what each broker holds before and after.
 *
 * @param elections the partitions to hand to their preferred leaders once the moves have ended
 * @param cordon the brokers that are drained, and not cordoned yet
 */
public record ReassignmentPlan(
        List<Move> moves, List<TopicPartition> elections, List<BrokerChange> brokers, List<Integer> cordon) {
    /** Under half of a gigabit link, and still 180 GB an hour for each broker. */
    public static final long DEFAULT_BYTES_PER_SECOND = 50L << 20;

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

    /** How long the moves take at a rate, which is decided by the broker with the most to receive or to send. */
    public static OptionalLong estimateMs(List<Move> moves, long bytesPerSecond) {
        Map<Integer, Long> sent = new HashMap<>();
        Map<Integer, Long> received = new HashMap<>();
        for (Move move : moves) {
            for (int id : move.added()) {
                received.merge(id, move.partitionBytes(), Long::sum);
                move.from().stream()
                        .findFirst()
                        .ifPresent(leader -> sent.merge(leader, move.partitionBytes(), Long::sum));
            }
        }
        long most = Math.max(
                sent.values().stream().reduce(0L, Math::max),
                received.values().stream().reduce(0L, Math::max));
        return bytesPerSecond == 0 ? OptionalLong.empty() : OptionalLong.of((long) (1000.0 * most / bytesPerSecond));
    }

    ReassignmentPlan cordoning(List<Integer> brokerIds) {
        return new ReassignmentPlan(moves, elections, brokers, brokerIds);
    }

    public boolean isEmpty() {
        return moves.isEmpty() && elections.isEmpty() && cordon.isEmpty();
    }

    public int replicasToCopy() {
        return moves.stream().mapToInt(move -> move.added().size()).sum();
    }

    public long bytesToCopy() {
        return moves.stream().mapToLong(Move::bytesToCopy).sum();
    }
}
