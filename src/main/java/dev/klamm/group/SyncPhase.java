package dev.klamm.group;

import dev.klamm.coordinator.Alarms;
import dev.klamm.coordinator.Now;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The second half of a rebalance: it holds syncs until the leader's assignment is stored. A member that has not asked
 * for its assignment within the rebalance timeout is removed, however well it heartbeats.
 */
final class SyncPhase {
    private final ClassicGroup group;
    private final HeldRequests<SyncGroupResponseData> syncs = new HeldRequests<>((member, error) -> refusal(error));
    private final Set<Member> unsynced = new HashSet<>();
    private final Alarms.Alarm deadline;
    private boolean assignmentReceived;

    SyncPhase(ClassicGroup group, Alarms alarms) {
        this.group = group;
        this.deadline = alarms.create(this::onDeadline);
    }

    static SyncGroupResponseData refusal(Errors error) {
        return new SyncGroupResponseData().setErrorCode(error.code());
    }

    /** Old versions do not say which protocol they mean. */
    static boolean contradicts(SyncGroupRequestData request, String protocolType, @Nullable String protocol) {
        return (request.protocolType() != null && !request.protocolType().equals(protocolType))
                || (request.protocolName() != null && !request.protocolName().equals(protocol));
    }

    HeldRequests<SyncGroupResponseData> syncs() {
        return syncs;
    }

    void open(Now now) {
        assignmentReceived = false;
        unsynced.addAll(group.roster().all());
        deadline.set(now, group.roster().rebalanceTimeoutMs());
    }

    /** Sends the waiting members back to join again. */
    void abort(Errors error, Now now) {
        unsynced.clear();
        deadline.cancel();
        syncs.members().forEach(member -> member.renewSession(now));
        syncs.refuseAll(error);
    }

    /** Expects no sync from the member any more. */
    void excuse(Member member) {
        if (unsynced.remove(member) && unsynced.isEmpty()) {
            deadline.cancel();
        }
    }

    void onSync(
            Member member,
            List<SyncGroupRequestAssignment> assignments,
            Now now,
            Consumer<SyncGroupResponseData> reply) {
        excuse(member);
        syncs.hold(member, reply);
        if (group.state() == GroupState.STABLE) {
            answer(member, now);
        } else if (group.roster().leads(member) && !assignmentReceived) {
            // A second assignment in one generation would be stored after members had been given the first.
            assignmentReceived = true;
            store(assignments);
        }
    }

    private void store(List<SyncGroupRequestAssignment> assignments) {
        Map<String, byte[]> byMemberId = new HashMap<>();
        assignments.forEach(each -> byMemberId.put(each.memberId(), each.assignment()));
        Function<Member, byte[]> shares = member -> byMemberId.getOrDefault(member.id(), Member.NO_BYTES);
        int generation = group.generation();
        group.store(shares, (error, now) -> {
            if (group.state() != GroupState.COMPLETING_REBALANCE || group.generation() != generation) {
                return;
            }
            if (error == Errors.NONE) {
                group.stabilize(shares);
                syncs.members().forEach(member -> answer(member, now));
            } else {
                abort(error, now);
                group.rebalance("its assignment could not be stored", now);
            }
        });
    }

    private void answer(Member member, Now now) {
        member.renewSession(now);
        syncs.answer(
                member,
                new SyncGroupResponseData()
                        .setProtocolType(group.protocolType())
                        .setProtocolName(group.protocol())
                        .setAssignment(member.assignment()));
    }

    private void onDeadline(Now now) {
        List.copyOf(unsynced).forEach(member -> group.dismiss(member, Errors.UNKNOWN_MEMBER_ID));
        group.rebalance("a member never asked for its assignment", now);
    }
}
