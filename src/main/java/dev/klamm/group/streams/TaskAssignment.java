package dev.klamm.group.streams;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that a member may be running. It first revokes what is not in its target, in its old epoch. Only then does
 * it enter the new epoch and get tasks, as others release them.
 *
 * <p>A task that only changes its role does so in one step, since the client closes the stores of a task that it has
 * lost, and one in memory would have to be restored from its changelog.
 *
 * @param previousEpoch the epoch that the member still sends if it missed the last response
 * @param revoking revoked, but not yet acknowledged by the member
 * @param activeSince the epoch in which the member got each active task, including those being revoked
 */
record TaskAssignment(
        int epoch,
        int previousEpoch,
        Phase phase,
        TaskSet assigned,
        TaskSet revoking,
        Map<TaskId, Integer> activeSince) {
    /** The epoch of a static member that has left and is expected back. */
    static final int AWAY = -2;

    static final TaskAssignment NONE = new TaskAssignment(0, -1, Phase.STABLE, TaskSet.NONE, TaskSet.NONE, Map.of());

    /** In the order of their codes in the stored record, which start at 1. */
    enum Phase {
        STABLE,
        REVOKING,
        AWAITING_RELEASE
    }

    /** Whether the other members leave room for this one to start a task. */
    interface Vacancies {
        boolean forActive(TaskId task);

        boolean forStandby(TaskId task);
    }

    boolean holds(TaskId task) {
        return assigned.has(task) || revoking.has(task);
    }

    Stream<TaskId> held() {
        return Stream.concat(assigned.all(), revoking.all());
    }

    /** Whether a heartbeat has the current epoch, or is a retry in the previous one after a lost response. */
    boolean admits(int claimedEpoch, @Nullable TaskSet owned) {
        boolean isRetry = claimedEpoch == previousEpoch
                && claimedEpoch < epoch
                && owned != null
                && activeSince.keySet().containsAll(owned.active())
                && owned.standby().stream().allMatch(this::holds);
        return claimedEpoch == epoch || isRetry;
    }

    /** A commit from an older epoch is valid for a task that has stayed active on the member since. */
    boolean hasRunSince(int claimedEpoch, TaskId task) {
        return activeSince.getOrDefault(task, Integer.MAX_VALUE) <= claimedEpoch && claimedEpoch <= epoch;
    }

    /** The next step towards the target. {@code owned} is what the member reports, or null if it reported nothing. */
    TaskAssignment advance(
            int claimedEpoch, @Nullable TaskSet owned, int targetEpoch, TaskSet target, Vacancies vacancies) {
        if (phase == Phase.STABLE ? epoch == targetEpoch : mayStillRun(owned, revoking)) {
            return this;
        }
        Set<TaskId> active = matching(assigned.active().stream(), target.active()::contains);
        Set<TaskId> standby = matching(assigned.all(), task -> target.has(task) && !active.contains(task));
        var toRevoke = new TaskSet(
                matching(assigned.active().stream(), task -> !active.contains(task)),
                matching(assigned.standby().stream(), task -> !standby.contains(task)));
        Map<TaskId, Integer> since = new HashMap<>(activeSince);
        if (mayStillRun(owned, toRevoke)) {
            since.keySet().retainAll(assigned.active());
            return new TaskAssignment(
                    epoch, previousEpoch, Phase.REVOKING, new TaskSet(active, standby), toRevoke, since);
        }
        since.keySet().retainAll(active);
        target.active().stream().filter(vacancies::forActive).forEach(active::add);
        target.standby().stream().filter(vacancies::forStandby).forEach(standby::add);
        standby.removeIf(active::contains);
        active.forEach(task -> since.putIfAbsent(task, targetEpoch));
        var next = new TaskSet(active, standby);
        return new TaskAssignment(
                targetEpoch,
                epoch == targetEpoch ? previousEpoch : claimedEpoch,
                next.equals(target) ? Phase.STABLE : Phase.AWAITING_RELEASE,
                next,
                TaskSet.NONE,
                since);
    }

    /** For a static member that has left. It runs nothing, so what is not in its target is free at once. */
    TaskAssignment away(TaskSet target) {
        var kept = new TaskSet(
                matching(assigned.active().stream(), target.active()::contains),
                matching(assigned.standby().stream(), target.standby()::contains));
        Map<TaskId, Integer> since = new HashMap<>(activeSince);
        since.keySet().retainAll(kept.active());
        return new TaskAssignment(AWAY, AWAY, Phase.STABLE, kept, TaskSet.NONE, since);
    }

    /** A member that reports a revoked standby as active has missed even the change of its role. */
    private static boolean mayStillRun(@Nullable TaskSet owned, TaskSet revoked) {
        return revoked.size() > 0
                && (owned == null
                        || revoked.standby().stream().anyMatch(owned::has)
                        || revoked.active().stream().anyMatch(owned.active()::contains));
    }

    private static Set<TaskId> matching(Stream<TaskId> tasks, Predicate<TaskId> condition) {
        return tasks.filter(condition).collect(Collectors.toCollection(HashSet::new));
    }
}
