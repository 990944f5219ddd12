package dev.klamm.group.classic;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.protocol.Errors;

/**
 * The first half of a rebalance: it gathers joins, and decides when the round closes. That is once everyone has joined,
 * or the rebalance timeout is over. A group that was empty instead waits for as long as new members keep arriving.
 */
final class JoinPhase {
    private final ClassicGroup group;
    private final GroupContext context;
    private final HeldRequests<JoinGroupResponseData> joins = new HeldRequests<>(
            (member, error) -> ClassicJoin.refusal(error == Errors.UNKNOWN_MEMBER_ID ? "" : member.id(), error));
    /** Ids that were handed out and have not been used yet, each with the end of its session. */
    private final Map<String, CoordinatorTimers.ShardTimer> promisedIds = new HashMap<>();

    private final CoordinatorTimers.ShardTimer deadline;
    private boolean gathering;
    private long gatheringEndsByMs;
    private int sizeAtLastDelay;

    JoinPhase(ClassicGroup group, GroupContext context) {
        this.group = group;
        this.context = context;
        this.deadline = context.timers().create(this::onDeadline);
    }

    HeldRequests<JoinGroupResponseData> joins() {
        return joins;
    }

    /** The round waits for a client that was sent back with its id, as it is about to join. */
    void promise(String memberId, int sessionTimeoutMs, Now now) {
        CoordinatorTimers.ShardTimer expiry = context.timers().create(later -> {
            redeem(memberId);
            closeIfAllJoined(later);
        });
        expiry.set(now, sessionTimeoutMs);
        promisedIds.put(memberId, expiry);
    }

    /** Whether the id was promised. It no longer is. */
    boolean redeem(String memberId) {
        CoordinatorTimers.ShardTimer expiry = promisedIds.remove(memberId);
        if (expiry != null) {
            expiry.cancel();
        }
        return expiry != null;
    }

    boolean expectsMembers() {
        return !promisedIds.isEmpty();
    }

    void cancel() {
        deadline.cancel();
        List.copyOf(promisedIds.keySet()).forEach(this::redeem);
    }

    void open(boolean wasEmpty, Now now) {
        int timeoutMs = group.members().rebalanceTimeoutMs();
        int delayMs = context.config().initialRebalanceDelayMs();
        gathering = wasEmpty;
        gatheringEndsByMs = now.monotonicMs() + timeoutMs;
        sizeAtLastDelay = group.members().size();
        if (wasEmpty && delayMs == 0) {
            close(now);
        } else {
            deadline.set(now, wasEmpty ? delayMs : timeoutMs);
            closeIfAllJoined(now);
        }
    }

    void closeIfAllJoined(Now now) {
        boolean allJoined = joins.size() == group.members().size() && promisedIds.isEmpty();
        if (group.state() == GroupState.PREPARING_REBALANCE && !gathering && allJoined) {
            close(now);
        }
    }

    private void onDeadline(Now now) {
        long leftMs = gatheringEndsByMs - now.monotonicMs();
        if (gathering && group.members().size() > sizeAtLastDelay && leftMs > 0) {
            sizeAtLastDelay = group.members().size();
            deadline.set(now, Math.min(context.config().initialRebalanceDelayMs(), leftMs));
        } else {
            close(now);
        }
    }

    /** A static member keeps its place, and gets its share, for as long as its session lasts. */
    private void close(Now now) {
        gathering = false;
        ClassicMembers members = group.members();
        for (ClassicMember member : List.copyOf(members.all())) {
            if (member.instanceId() == null && !joins.holds(member)) {
                group.dismiss(member, Errors.UNKNOWN_MEMBER_ID);
            }
        }
        if (joins.size() == 0 && members.size() > 0) {
            // There is nobody to assign the partitions. Wait for a member to return, or for the sessions to end.
            deadline.set(
                    now, Math.max(members.rebalanceTimeoutMs(), context.config().minSessionTimeoutMs()));
            return;
        }
        deadline.cancel();
        members.electLeader(joins::holds);
        group.startGeneration(now);
        for (ClassicMember member : joins.members()) {
            member.renewSession(now);
            joins.answer(member, welcome(member));
        }
    }

    /** The answer to a successful join. Only the leader learns who the members are. */
    JoinGroupResponseData welcome(ClassicMember member) {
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
