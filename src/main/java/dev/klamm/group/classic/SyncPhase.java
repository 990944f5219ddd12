package dev.klamm.group.classic;

import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.rebalance.RebalanceCause;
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
 * The second half of a rebalance: it holds SyncGroup requests until the leader's assignment is stored. A member that
 * has not synced within the rebalance timeout is removed, even if it heartbeats.
 */
public final class SyncPhase {
    private final ClassicGroup group;
    private final HeldRequests<SyncGroupResponseData> syncs = new HeldRequests<>((member, error) -> refusal(error));
    private final Set<ClassicMember> unsynced = new HashSet<>();
    private final CoordinatorTimers.ShardTimer deadline;
    private boolean assignmentReceived;

    SyncPhase(ClassicGroup group, CoordinatorTimers timers) {
        this.group = group;
        this.deadline = timers.create(this::onDeadline);
    }

    public static SyncGroupResponseData refusal(Errors error) {
        return new SyncGroupResponseData().setErrorCode(error.code());
    }

    /** Whether the request names another protocol. Old versions name none. */
    public static boolean contradicts(SyncGroupRequestData request, String protocolType, @Nullable String protocol) {
        return (request.protocolType() != null && !request.protocolType().equals(protocolType))
                || (request.protocolName() != null && !request.protocolName().equals(protocol));
    }

    HeldRequests<SyncGroupResponseData> syncs() {
        return syncs;
    }

    void open(Now now) {
        assignmentReceived = false;
        unsynced.addAll(group.members().all());
        deadline.set(now, group.members().rebalanceTimeoutMs());
    }

    /** Fails the held syncs, so that their members rejoin. */
    void abort(Errors error, Now now) {
        unsynced.clear();
        deadline.cancel();
        syncs.members().forEach(member -> member.renewSession(now));
        syncs.members().forEach(member -> syncs.refuse(member, error));
    }

    /** Stops waiting for the member's sync. */
    void stopWaitingFor(ClassicMember member) {
        if (unsynced.remove(member) && unsynced.isEmpty()) {
            deadline.cancel();
        }
    }

    void onSync(
            ClassicMember member,
            List<SyncGroupRequestAssignment> assignments,
            Now now,
            Consumer<SyncGroupResponseData> reply) {
        stopWaitingFor(member);
        syncs.hold(member, reply);
        if (group.state() == GroupState.STABLE) {
            respond(member, now);
        } else if (group.members().leads(member) && !assignmentReceived) {
            // A second assignment in one generation would be stored after members had been given the first.
            assignmentReceived = true;
            store(assignments);
        }
    }

    private void store(List<SyncGroupRequestAssignment> assignments) {
        Map<String, byte[]> byMemberId = new HashMap<>();
        assignments.forEach(each -> byMemberId.put(each.memberId(), each.assignment()));
        Function<ClassicMember, byte[]> assignmentOf =
                member -> byMemberId.getOrDefault(member.id(), ClassicMember.NO_BYTES);
        int generation = group.generation();
        group.store(assignmentOf, (error, now) -> {
            if (group.state() != GroupState.COMPLETING_REBALANCE || group.generation() != generation) {
                return;
            }
            if (error == Errors.NONE) {
                group.stabilize(assignmentOf);
                syncs.members().forEach(member -> respond(member, now));
            } else {
                abort(error, now);
                group.rebalance("its assignment could not be stored", now);
            }
        });
    }

    private void respond(ClassicMember member, Now now) {
        member.renewSession(now);
        syncs.respond(
                member,
                new SyncGroupResponseData()
                        .setProtocolType(group.protocolType())
                        .setProtocolName(group.protocol())
                        .setAssignment(member.assignment()));
    }

    private void onDeadline(Now now) {
        List.copyOf(unsynced).forEach(member -> group.depart(member, RebalanceCause.REBALANCE_TIMEOUT, now));
        group.rebalance("a member never asked for its assignment", now);
    }
}
