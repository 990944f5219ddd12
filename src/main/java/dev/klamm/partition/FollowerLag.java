package dev.klamm.partition;

import dev.klamm.partition.isr.Leadership;
import java.util.List;

/**
 * How far one follower is behind its leader.
 *
 * @param lagMs the time since it last had all of the leader's records
 * @param fetched whether it has fetched in this leader epoch. If not, its position is unknown: it lacks at least the
 *     records of this epoch, and has been behind for at least as long as the leader has waited for it.
 */
public record FollowerLag(int id, boolean inSync, boolean fetched, long records, long lagMs) {
    static List<FollowerLag> allOf(Leadership leadership, long leaderEnd, long nowMs) {
        return leadership.followers().stream()
                .map(follower -> new FollowerLag(
                        follower.id(),
                        leadership.isr().contains(follower.id()),
                        follower.hasFetched(),
                        follower.knownLagRecords(leadership.epochStartOffset(), leaderEnd),
                        follower.knownLagMs(leaderEnd, nowMs)))
                .toList();
    }
}
