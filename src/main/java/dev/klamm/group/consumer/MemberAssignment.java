package dev.klamm.group.consumer;

import dev.klamm.group.assignor.PartitionId;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that a member may be reading, each with the epoch in which it got them. A member first revokes what is
 * not in its target, in its old epoch. Only then does it enter the new epoch and get partitions, as others release
 * them. So no partition ever has two readers, and what stays with a member is never interrupted.
 *
 * @param previousEpoch the epoch that the member still sends if it missed the last response
 * @param revoking revoked, but not yet acknowledged by the member
 */
public record MemberAssignment(
        int epoch,
        int previousEpoch,
        Phase phase,
        Map<PartitionId, Integer> assigned,
        Map<PartitionId, Integer> revoking) {

    /** The epoch of a static member that has left and is expected back. */
    static final int AWAY = -2;

    static final MemberAssignment NONE = new MemberAssignment(0, -1, Phase.STABLE, Map.of(), Map.of());

    public enum Phase {
        STABLE(0),
        REVOKING(1),
        AWAITING_RELEASE(2);

        final byte code;

        Phase(int code) {
            this.code = (byte) code;
        }
    }

    /** A member that has had these partitions since the given epoch. */
    public static MemberAssignment of(int epoch, Set<PartitionId> partitions) {
        Map<PartitionId, Integer> assigned = new HashMap<>();
        partitions.forEach(partition -> assigned.put(partition, epoch));
        return new MemberAssignment(epoch, epoch, Phase.STABLE, assigned, Map.of());
    }

    /** The assigned partitions, and those being revoked. */
    public Set<PartitionId> all() {
        Set<PartitionId> all = new HashSet<>(assigned.keySet());
        all.addAll(revoking.keySet());
        return all;
    }

    /** Whether a heartbeat has the current epoch, or is a retry in the previous one after a lost response. */
    boolean admits(int claimedEpoch, @Nullable Set<PartitionId> owned) {
        if (claimedEpoch == epoch) {
            return true;
        }
        return claimedEpoch == previousEpoch
                && claimedEpoch < epoch
                && owned != null
                && owned.stream().allMatch(partition -> heldSince(partition) != null);
    }

    /** A commit from an older epoch is valid for a partition that has stayed with the member since (KIP-1251). */
    boolean hasHeldSince(int claimedEpoch, PartitionId partition) {
        Integer since = heldSince(partition);
        return since != null && since <= claimedEpoch && claimedEpoch <= epoch;
    }

    /** The next step towards the target. {@code owned} is what the member reports, or null if it reported nothing. */
    MemberAssignment advance(
            int claimedEpoch,
            @Nullable Set<PartitionId> owned,
            int targetEpoch,
            Set<PartitionId> target,
            Predicate<PartitionId> isFree) {
        if (phase == Phase.STABLE ? epoch == targetEpoch : mayStillOwnAny(owned, revoking)) {
            return this;
        }
        Map<PartitionId, Integer> kept = new HashMap<>();
        Map<PartitionId, Integer> toRevoke = new HashMap<>();
        assigned.forEach((partition, since) -> (target.contains(partition) ? kept : toRevoke).put(partition, since));
        if (mayStillOwnAny(owned, toRevoke)) {
            return new MemberAssignment(epoch, previousEpoch, Phase.REVOKING, kept, toRevoke);
        }
        target.stream().filter(isFree).forEach(partition -> kept.putIfAbsent(partition, targetEpoch));
        return new MemberAssignment(
                targetEpoch,
                epoch == targetEpoch ? previousEpoch : claimedEpoch,
                kept.size() == target.size() ? Phase.STABLE : Phase.AWAITING_RELEASE,
                kept,
                Map.of());
    }

    /** For a static member that has left. It reads nothing, so no revocation needs acknowledging. */
    MemberAssignment away() {
        return new MemberAssignment(AWAY, epoch, Phase.STABLE, assigned, Map.of());
    }

    /** For the next instance of a static member. Epoch 0 is behind every target, so it is reconciled at once. */
    MemberAssignment inherited() {
        return of(0, assigned.keySet());
    }

    private @Nullable Integer heldSince(PartitionId partition) {
        Integer since = assigned.get(partition);
        return since != null ? since : revoking.get(partition);
    }

    private static boolean mayStillOwnAny(@Nullable Set<PartitionId> owned, Map<PartitionId, Integer> partitions) {
        return !partitions.isEmpty() && (owned == null || !Collections.disjoint(partitions.keySet(), owned));
    }
}
