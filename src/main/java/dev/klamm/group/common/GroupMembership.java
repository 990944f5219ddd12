package dev.klamm.group.common;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The members of a group, under either protocol. Both serve the classic requests. */
public interface GroupMembership {
    void join(JoinRequest request, Now now, Consumer<JoinGroupResponseData> reply);

    void sync(SyncGroupRequestData request, Now now, Consumer<SyncGroupResponseData> reply);

    Errors heartbeat(RequestingMember caller, Now now);

    /** Replies with an error code for each member, in order. */
    void leave(List<MemberIdentity> members, Now now, Consumer<GroupResult<List<Errors>>> reply);

    Errors admitCommit(RequestingMember caller, Set<TopicPartition> partitions, Now now);

    /** Whether the caller is a member that may commit these partitions. It does not renew the session. */
    Errors checkMember(RequestingMember caller, Set<TopicPartition> partitions);

    Errors admitFetch(RequestingMember caller);

    GroupDescription describe();

    GroupType type();

    GroupState state();

    String protocolType();

    /** The topics whose offsets members may need. */
    Predicate<String> topicsInUse();

    /** When the last member left, by the wall clock. Negative if there are members, or never were. */
    long emptySinceMs();

    /** Whether there is no member, not even a pending one. */
    boolean isEmpty();

    /** Whether a write is in flight whose failure would undo a change. If so, do not delete or convert the group. */
    boolean isSaving();

    /** The tombstones for the membership's records. */
    List<CoordinatorRecord> tombstones();

    /** Takes this object out of use: held requests get the error, and all timers are cancelled. */
    void retire(Errors error);
}
