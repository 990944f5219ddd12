package dev.klamm.group.streams;

import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.CoordinatorTimers;
import dev.klamm.coordinator.Now;
import dev.klamm.group.rebalance.RebalanceCause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskOffset;

/** What is known of each member only in memory: its two timers, and the changelog offsets that it last reported. */
final class StreamsSessions {
    /** They only guide the assignor and are shown to operators, so the rest can be dropped. */
    private static final int MAX_OFFSETS = 2000;

    private static final long OFFSET_BYTES = 40;

    final class Session {
        private final CoordinatorTimers.ShardTimer silence;
        private final CoordinatorTimers.ShardTimer revocation;
        private List<TaskOffset> offsets = List.of();
        private List<TaskOffset> endOffsets = List.of();

        private Session(String memberId) {
            CoordinatorTimers timers = group.context().timers();
            silence = timers.create(now -> group.expire(memberId, RebalanceCause.SESSION_TIMEOUT, now));
            revocation = timers.create(now -> group.expire(memberId, RebalanceCause.REBALANCE_TIMEOUT, now));
        }

        void renew(Now now) {
            silence.set(now, group.setting(PerGroupSettings.STREAMS_SESSION_TIMEOUT_MS));
        }

        /** A member that is told to revoke tasks must have done so within its rebalance timeout, even if it heartbeats. */
        void onAssignmentChanged(StreamsMember member, Now now) {
            if (member.assignment().phase() == TaskAssignment.Phase.REVOKING) {
                revocation.set(now, member.profile().rebalanceTimeoutMs());
            } else {
                revocation.cancel();
            }
        }

        void noteOffsets(StreamsGroupHeartbeatRequestData request) {
            heapBytes -= bytes();
            offsets = request.taskOffsets() == null ? offsets : ofKnownTasks(request.taskOffsets());
            endOffsets = request.taskEndOffsets() == null ? endOffsets : ofKnownTasks(request.taskEndOffsets());
            heapBytes += bytes();
        }

        List<TaskOffset> offsets() {
            return offsets;
        }

        List<TaskOffset> endOffsets() {
            return endOffsets;
        }

        Map<TaskId, Long> localState() {
            Map<TaskId, Long> state = new HashMap<>();
            offsets.forEach(each -> state.put(new TaskId(each.subtopologyId(), each.partition()), each.offset()));
            return state;
        }

        private long bytes() {
            return OFFSET_BYTES * (offsets.size() + endOffsets.size());
        }
    }

    private final StreamsGroup group;
    private final Map<String, Session> byMemberId = new HashMap<>();
    private long heapBytes;

    StreamsSessions(StreamsGroup group) {
        this.group = group;
    }

    Session of(String memberId) {
        return byMemberId.computeIfAbsent(memberId, Session::new);
    }

    /** An estimate, for the offsets. */
    long heapBytes() {
        return heapBytes;
    }

    void end(String memberId) {
        Session session = byMemberId.remove(memberId);
        if (session != null) {
            heapBytes -= session.bytes();
            session.silence.cancel();
            session.revocation.cancel();
        }
    }

    private List<TaskOffset> ofKnownTasks(List<TaskOffset> reported) {
        return reported.stream()
                .limit(group.context().limits().bytes().isReserveUsedUp() ? 0 : MAX_OFFSETS)
                .flatMap(each -> Stream.ofNullable(group.topology().find(each.subtopologyId()))
                        .map(subtopology -> new TaskOffset()
                                .setSubtopologyId(subtopology.subtopologyId())
                                .setPartition(each.partition())
                                .setOffset(each.offset())))
                .toList();
    }
}
