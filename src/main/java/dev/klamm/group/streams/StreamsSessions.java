package dev.klamm.group.streams;

import dev.klamm.config.PerGroupSettings;
import dev.klamm.coordinator.Now;
import dev.klamm.group.rebalance.MemberTimers;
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
        private final String memberId;
        private List<TaskOffset> offsets = List.of();
        private List<TaskOffset> endOffsets = List.of();

        private Session(String memberId) {
            this.memberId = memberId;
        }

        void renew(Now now) {
            timers.renewSession(memberId, group.setting(PerGroupSettings.STREAMS_SESSION_TIMEOUT_MS), now);
        }

        /** A member that is told to revoke tasks must have done so within its rebalance timeout, even if it heartbeats. */
        void onAssignmentChanged(StreamsMember member, Now now) {
            timers.endDeadline(memberId);
            if (member.assignment().phase() == TaskAssignment.Phase.REVOKING) {
                timers.startDeadline(memberId, member.profile().rebalanceTimeoutMs(), now);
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
    private final MemberTimers timers;
    private final Map<String, Session> byMemberId = new HashMap<>();
    private long heapBytes;

    StreamsSessions(StreamsGroup group) {
        this.group = group;
        this.timers = new MemberTimers(group.context().timers(), group::expire);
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
            timers.end(memberId);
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
