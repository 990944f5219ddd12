package dev.klamm.group.consumer;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import java.util.HashMap;
import java.util.Map;

/**
 * How long each member may stay. Its session ends when it falls silent. Its deadline ends when it has been asked for a
 * step of a rebalance and has not taken it, however well it heartbeats.
 */
public final class MemberTimeouts {
    interface Expiry {
        void onExpired(String memberId, String reason, Now now);
    }

    private final ConsumerContext context;
    private final Expiry expiry;
    private final Map<String, CoordinatorTimers.ShardTimer> sessions = new HashMap<>();
    private final Map<String, CoordinatorTimers.ShardTimer> deadlines = new HashMap<>();

    MemberTimeouts(ConsumerContext context, Expiry expiry) {
        this.context = context;
        this.expiry = expiry;
    }

    public void renewSession(ConsumerMember member, Now now) {
        MemberProfile.Classic classic = member.profile().classic();
        sessions.computeIfAbsent(member.id(), id -> alarm(id, "a member's session timed out"))
                .set(now, classic == null ? context.rules().sessionTimeoutMs() : classic.sessionTimeoutMs());
    }

    /** Leaves a deadline that is already running. */
    public void startDeadline(ConsumerMember member, Now now) {
        if (!deadlines.containsKey(member.id())) {
            CoordinatorTimers.ShardTimer deadline = alarm(member.id(), "a member missed its rebalance timeout");
            deadlines.put(member.id(), deadline);
            deadline.set(now, member.profile().rebalanceTimeoutMs());
        }
    }

    public void endDeadline(String memberId) {
        cancel(deadlines, memberId);
    }

    void end(String memberId) {
        cancel(sessions, memberId);
        cancel(deadlines, memberId);
    }

    private CoordinatorTimers.ShardTimer alarm(String memberId, String reason) {
        return context.timers().create(now -> expiry.onExpired(memberId, reason, now));
    }

    private static void cancel(Map<String, CoordinatorTimers.ShardTimer> alarms, String memberId) {
        CoordinatorTimers.ShardTimer shardTimer = alarms.remove(memberId);
        if (shardTimer != null) {
            shardTimer.cancel();
        }
    }
}
