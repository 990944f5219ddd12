package dev.klamm.group.consumer;

import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.rebalance.RebalanceCause;
import java.util.HashMap;
import java.util.Map;

/**
 * Each member's two timers. The session expires when heartbeats stop. The deadline expires when the member has not
 * taken a step of a rebalance within its rebalance timeout, even if it heartbeats.
 */
public final class MemberTimeouts {
    private final ConsumerGroup group;
    private final Map<String, CoordinatorTimers.ShardTimer> sessionTimers = new HashMap<>();
    private final Map<String, CoordinatorTimers.ShardTimer> rebalanceTimers = new HashMap<>();

    MemberTimeouts(ConsumerGroup group) {
        this.group = group;
    }

    public void renewSession(ConsumerMember member, Now now) {
        MemberProfile.Classic classic = member.profile().classic();
        sessionTimers
                .computeIfAbsent(member.id(), id -> newTimer(id, RebalanceCause.SESSION_TIMEOUT))
                .set(
                        now,
                        classic == null
                                ? group.setting(PerGroupSettings.CONSUMER_SESSION_TIMEOUT_MS)
                                : classic.sessionTimeoutMs());
    }

    /** Does nothing if the deadline is already running. */
    public void startDeadline(ConsumerMember member, Now now) {
        if (!rebalanceTimers.containsKey(member.id())) {
            CoordinatorTimers.ShardTimer deadline = newTimer(member.id(), RebalanceCause.REBALANCE_TIMEOUT);
            rebalanceTimers.put(member.id(), deadline);
            deadline.set(now, member.profile().rebalanceTimeoutMs());
        }
    }

    public void endDeadline(String memberId) {
        cancel(rebalanceTimers, memberId);
    }

    void end(String memberId) {
        cancel(sessionTimers, memberId);
        cancel(rebalanceTimers, memberId);
    }

    private CoordinatorTimers.ShardTimer newTimer(String memberId, RebalanceCause cause) {
        return group.context().timers().create(now -> group.onExpired(memberId, cause, now));
    }

    private static void cancel(Map<String, CoordinatorTimers.ShardTimer> timers, String memberId) {
        CoordinatorTimers.ShardTimer timer = timers.remove(memberId);
        if (timer != null) {
            timer.cancel();
        }
    }
}
