package dev.klamm.dashboard.resources;

import dev.klamm.http.HttpCaller;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.monitor.FollowerReport;
import dev.klamm.monitor.PollResult;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far one broker is behind its leaders, and its followers behind it.
 *
 * @param staleBrokers the leaders that did not answer, and whose rows are therefore missing
 */
record BrokerReplication(List<Lag> leaders, List<Lag> followers, List<Integer> staleBrokers) {
    /** As {@link FollowerReport.Follower}. {@code furthest} is also null if the caller may not see its topic. */
    record Lag(
            int leader,
            int follower,
            int partitions,
            int outOfSync,
            int unknown,
            long lagRecords,
            long lagMs,
            FollowerReport.@Nullable Furthest furthest) {}

    /** An earlier report is of no use here: its partitions have probably got other leaders since. */
    static BrokerReplication of(int id, ClusterImage image, PollResult<FollowerReport> reports, HttpCaller caller) {
        List<Lag> lags = new ArrayList<>();
        new TreeMap<>(reports.answers()).forEach((leader, report) -> {
            if (reports.isFresh(leader)) {
                report.answer().followers().forEach(follower -> lags.add(lag(leader, follower, caller)));
            }
        });
        List<Integer> leaders = BrokerRoutes.partitionsOn(image, id)
                .map(PartitionInfo::leader)
                .filter(leader -> leader != PartitionInfo.NO_LEADER)
                .distinct()
                .toList();
        return new BrokerReplication(
                lags.stream().filter(lag -> lag.follower == id).toList(),
                lags.stream().filter(lag -> lag.leader == id).toList(),
                reports.staleAmong(leaders));
    }

    private static Lag lag(int leader, FollowerReport.Follower follower, HttpCaller caller) {
        FollowerReport.Furthest furthest = follower.furthest();
        return new Lag(
                leader,
                follower.id(),
                follower.partitions(),
                follower.outOfSync(),
                follower.unknown(),
                follower.lagRecords(),
                follower.lagMs(),
                furthest != null && caller.seesTopic(furthest.topic()) ? furthest : null);
    }
}
