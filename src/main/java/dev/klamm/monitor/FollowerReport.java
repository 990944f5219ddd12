package dev.klamm.monitor;

import dev.klamm.partition.FollowerLag;
import dev.klamm.partition.ReplicaStatus;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** How far each broker is behind, over all the partitions that the reporting broker leads. */
public record FollowerReport(List<Follower> followers) {
    /**
     * One broker as a follower.
     *
     * @param unknown the partitions whose position it has not reported. With any, the lags are lower bounds.
     * @param lagRecords the sum over the partitions
     * @param lagMs the greatest of the partitions
     * @param furthest the partition that lacks the most records, or null if none is known to lack any
     */
    public record Follower(
            int id,
            int partitions,
            int outOfSync,
            int unknown,
            long lagRecords,
            long lagMs,
            @Nullable Furthest furthest) {
        private static Follower of(TopicPartition partition, FollowerLag lag) {
            return new Follower(
                    lag.id(),
                    1,
                    lag.inSync() ? 0 : 1,
                    lag.fetched() ? 0 : 1,
                    lag.records(),
                    lag.lagMs(),
                    lag.records() == 0 ? null : new Furthest(partition.topic(), partition.partition(), lag.records()));
        }

        private Follower plus(Follower other) {
            boolean isFurther =
                    other.furthest == null || (furthest != null && furthest.lagRecords >= other.furthest.lagRecords);
            return new Follower(
                    id,
                    partitions + other.partitions,
                    outOfSync + other.outOfSync,
                    unknown + other.unknown,
                    lagRecords + other.lagRecords,
                    Math.max(lagMs, other.lagMs),
                    isFurther ? furthest : other.furthest);
        }
    }

    public record Furthest(String topic, int partition, long lagRecords) {}

    static FollowerReport of(List<ReplicaStatus> replicas) {
        return of(replicas, lag -> true);
    }

    /** Has a row for every follower, also for one of which no replica is {@code counted}. */
    static FollowerReport of(List<ReplicaStatus> replicas, Predicate<FollowerLag> counted) {
        Map<Integer, Follower> followers = new TreeMap<>();
        for (ReplicaStatus replica : replicas) {
            for (FollowerLag lag : replica.followers()) {
                Follower share = counted.test(lag)
                        ? Follower.of(replica.partition(), lag)
                        : new Follower(lag.id(), 0, 0, 0, 0, 0, null);
                followers.merge(lag.id(), share, Follower::plus);
            }
        }
        return new FollowerReport(List.copyOf(followers.values()));
    }
}
