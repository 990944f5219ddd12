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

    /** Answers for each member in turn. */
    void leave(List<MemberIdentity> members, Now now, Consumer<GroupResult<List<Errors>>> reply);

    Errors admitCommit(RequestingMember caller, Set<TopicPartition> partitions, Now now);

    /** Whether the caller is a member that has these partitions. Unlike a plain commit, this is no sign of its life. */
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

    /** Whether there is no member, and none on its way in. */
    boolean isDeserted();

    /** Whether a change may yet be undone, so that nothing else can take this one's place. */
    boolean isUnsettled();

    /** The records that take it out of the log. */
    List<CoordinatorRecord> tombstones();

    /** Ends its life. Requests that wait get the error, and no timer rings again. */
    void retire(Errors error);
}
