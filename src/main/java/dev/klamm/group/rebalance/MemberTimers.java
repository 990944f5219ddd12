package dev.klamm.group.rebalance;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.CoordinatorTimers.ShardTimer;
import dev.klamm.coordinator.Now;
import java.util.HashMap;
import java.util.Map;

/**
 * The two timers of each member of a group. The session expires when heartbeats stop. The deadline expires when the
 * member has not taken a step of a rebalance in time, even if it heartbeats.
 */
public final class MemberTimers {
    /** Must remove the member, and so {@link #end} its timers. */
    public interface Expiry {
        void onExpired(String memberId, RebalanceCause cause, Now now);
    }

    private final CoordinatorTimers timers;
    private final Expiry expiry;
    private final Map<String, ShardTimer> sessions = new HashMap<>();
    private final Map<String, ShardTimer> deadlines = new HashMap<>();

    public MemberTimers(CoordinatorTimers timers, Expiry expiry) {
        this.timers = timers;
        this.expiry = expiry;
    }

    public void renewSession(String memberId, int timeoutMs, Now now) {
        sessions.computeIfAbsent(memberId, id -> newTimer(id, RebalanceCause.SESSION_TIMEOUT))
                .set(now, timeoutMs);
    }

    /** Does nothing if the deadline is already running. */
    public void startDeadline(String memberId, int timeoutMs, Now now) {
        if (!deadlines.containsKey(memberId)) {
            ShardTimer deadline = newTimer(memberId, RebalanceCause.REBALANCE_TIMEOUT);
            deadlines.put(memberId, deadline);
            deadline.set(now, timeoutMs);
        }
    }

    public void endDeadline(String memberId) {
        cancel(deadlines, memberId);
    }

    public void end(String memberId) {
        cancel(sessions, memberId);
        cancel(deadlines, memberId);
    }

    private ShardTimer newTimer(String memberId, RebalanceCause cause) {
        return timers.create(now -> expiry.onExpired(memberId, cause, now));
    }

    private static void cancel(Map<String, ShardTimer> running, String memberId) {
        ShardTimer timer = running.remove(memberId);
        if (timer != null) {
            timer.cancel();
        }
    }
}
