package dev.klamm.controller.rules;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;
import static java.util.Objects.requireNonNull;

import dev.klamm.zookeeper.znode.PartitionStateZnode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses the replica with the most complete log, where none is known to hold every committed record. */
final class LogComparison {
    private LogComparison() {}

    /**
     * Returns no leader until every candidate has responded, since any of them may be the only one that has a record.
     *
     * <p>A candidate that is not favoured wins only if it has the whole log of the best favoured one, and more. A later
     * epoch alone proves nothing: that epoch's records may never have been replicated, while a later leader that wrote
     * nothing committed older ones at the same offsets.
     *
     * @param favoured the candidates that held every committed record when the high watermark last moved
     */
    static int mostComplete(
            List<Integer> candidates, List<Integer> favoured, PartitionStateZnode state, ReplicaFacts facts) {
        if (favoured.isEmpty() || candidates.stream().anyMatch(id -> facts.stateOf(id) != ReplicaState.ONLINE)) {
            return NO_LEADER;
        }
        if (candidates.size() == 1) {
            return candidates.get(0);
        }
        // Logs are compared only once no leader appends to them, and no untrusted mark could undo the outcome.
        if (state.leader() != NO_LEADER || candidates.stream().anyMatch(facts::isUntrusted)) {
            return NO_LEADER;
        }
        Map<Integer, LogEnd> ends = new HashMap<>();
        for (int id : candidates) {
            LogEnd end = facts.logEnd(id, LogEnd.LAST_BATCH);
            if (end != null) {
                ends.put(id, end);
            }
        }
        if (ends.size() < candidates.size()) {
            return NO_LEADER;
        }
        int best = furthest(BrokerIds.where(candidates, favoured::contains), ends);
        LogEnd bestEnd = requireNonNull(ends.get(best));
        List<Integer> supersets = new ArrayList<>(List.of(best));
        for (int id : BrokerIds.minus(candidates, favoured)) {
            LogEnd end = requireNonNull(ends.get(id));
            if (end.endOffset() <= bestEnd.endOffset()) {
                continue;
            }
            if (!bestEnd.hasEpoch() || end.leaderEpoch() == bestEnd.leaderEpoch()) {
                supersets.add(id);
            } else if (end.leaderEpoch() > bestEnd.leaderEpoch()) {
                LogEnd shared = facts.logEnd(id, bestEnd.leaderEpoch());
                if (shared == null) {
                    return NO_LEADER;
                }
                if (shared.leaderEpoch() == bestEnd.leaderEpoch() && shared.endOffset() >= bestEnd.endOffset()) {
                    supersets.add(id);
                }
            }
        }
        return furthest(supersets, ends);
    }

    /** The replica whose log is furthest ahead. Of equals, the first. */
    private static int furthest(List<Integer> replicas, Map<Integer, LogEnd> ends) {
        int best = replicas.get(0);
        for (int id : replicas) {
            if (requireNonNull(ends.get(id)).isAheadOf(requireNonNull(ends.get(best)))) {
                best = id;
            }
        }
        return best;
    }
}
