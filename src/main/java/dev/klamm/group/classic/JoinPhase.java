package dev.klamm.group.classic;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.rebalance.RebalanceCause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.protocol.Errors;

/**
 * The first half of a rebalance: it holds JoinGroup requests until all members have joined, or the rebalance timeout
 * expires. A group that was empty instead repeats the initial rebalance delay while new members keep arriving.
 */
final class JoinPhase {
    private final ClassicGroup group;
    private final GroupContext context;
    private final HeldRequests<JoinGroupResponseData> joins = new HeldRequests<>(
            (member, error) -> ClassicJoin.refusal(error == Errors.UNKNOWN_MEMBER_ID ? "" : member.id(), error));
    /** Member ids sent with MEMBER_ID_REQUIRED and not used yet, each with its session timer. */
    private final Map<String, CoordinatorTimers.ShardTimer> pendingIds = new HashMap<>();

    private final CoordinatorTimers.ShardTimer deadline;
    private boolean inInitialDelay;
    private long initialDelayEndsByMs;
    private int memberCountAtDelayStart;

    JoinPhase(ClassicGroup group, GroupContext context) {
        this.group = group;
        this.context = context;
        this.deadline = context.timers().create(this::onDeadline);
    }

    HeldRequests<JoinGroupResponseData> joins() {
        return joins;
    }

    /** Records an id sent with MEMBER_ID_REQUIRED. The phase waits for its client, which is about to join. */
    void addPending(String memberId, int sessionTimeoutMs, Now now) {
        CoordinatorTimers.ShardTimer expiry = context.timers().create(later -> {
            removePending(memberId);
            closeIfAllJoined(later);
        });
        expiry.set(now, sessionTimeoutMs);
        pendingIds.put(memberId, expiry);
    }

    /** Returns whether the id was pending. */
    boolean removePending(String memberId) {
        CoordinatorTimers.ShardTimer expiry = pendingIds.remove(memberId);
        if (expiry != null) {
            expiry.cancel();
        }
        return expiry != null;
    }

    boolean hasPendingMembers() {
        return !pendingIds.isEmpty();
    }

    void cancel() {
        deadline.cancel();
        List.copyOf(pendingIds.keySet()).forEach(this::removePending);
    }

    void open(boolean wasEmpty, Now now) {
        int timeoutMs = group.members().rebalanceTimeoutMs();
        int delayMs = context.config().initialRebalanceDelayMs();
        inInitialDelay = wasEmpty;
        initialDelayEndsByMs = now.monotonicMs() + timeoutMs;
        memberCountAtDelayStart = group.members().size();
        if (wasEmpty && delayMs == 0) {
            close(now);
        } else {
            deadline.set(now, wasEmpty ? delayMs : timeoutMs);
            closeIfAllJoined(now);
        }
    }

    void closeIfAllJoined(Now now) {
        boolean allJoined = joins.size() == group.members().size() && pendingIds.isEmpty();
        if (group.state() == GroupState.PREPARING_REBALANCE && !inInitialDelay && allJoined) {
            close(now);
        }
    }

    private void onDeadline(Now now) {
        long leftMs = initialDelayEndsByMs - now.monotonicMs();
        if (inInitialDelay && group.members().size() > memberCountAtDelayStart && leftMs > 0) {
            memberCountAtDelayStart = group.members().size();
            deadline.set(now, Math.min(context.config().initialRebalanceDelayMs(), leftMs));
        } else {
            close(now);
        }
    }

    /** Removes the dynamic members that have not joined. A static member stays until its session expires. */
    private void close(Now now) {
        inInitialDelay = false;
        ClassicMembers members = group.members();
        for (ClassicMember member : List.copyOf(members.all())) {
            if (member.instanceId() == null && !joins.holds(member)) {
                group.depart(member, RebalanceCause.REBALANCE_TIMEOUT, now);
            }
        }
        if (joins.size() == 0 && members.size() > 0) {
            // No member has joined that could lead. Wait for one to rejoin, or for the sessions to expire.
            deadline.set(
                    now, Math.max(members.rebalanceTimeoutMs(), context.config().minSessionTimeoutMs()));
            return;
        }
        deadline.cancel();
        members.electLeader(joins::holds);
        group.startGeneration(now);
        for (ClassicMember member : joins.members()) {
            member.renewSession(now);
            joins.respond(member, responseFor(member));
        }
    }

    /** The response to a successful join. Only the leader gets the list of members. */
    JoinGroupResponseData responseFor(ClassicMember member) {
        ClassicMembers members = group.members();
        var response = new JoinGroupResponseData()
                .setMemberId(member.id())
                .setGenerationId(group.generation())
                .setProtocolType(group.protocolType())
                .setProtocolName(group.protocol())
                .setLeader(members.leaderId());
        if (members.leads(member)) {
            response.setMembers(members.all().stream()
                    .map(each -> new JoinGroupResponseMember()
                            .setMemberId(each.id())
                            .setGroupInstanceId(each.instanceId())
                            .setMetadata(each.metadata(group.protocol())))
                    .toList());
        }
        return response;
    }
}
