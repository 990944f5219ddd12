package dev.klamm.group;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.Now;
import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.classic.ClassicJoin;
import dev.klamm.group.classic.ClassicMember;
import dev.klamm.group.classic.SyncPhase;
import dev.klamm.group.common.ClassicRequests;
import dev.klamm.group.common.CommittingMembership;
import dev.klamm.group.common.ConsumerProtocol;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupDescription.MemberDescription;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.GroupState;
import dev.klamm.group.common.GroupType;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.consumer.ConsumerGroup;
import dev.klamm.group.consumer.ConsumerMember;
import dev.klamm.group.consumer.MemberAssignment;
import dev.klamm.group.consumer.MemberProfile;
import dev.klamm.group.rebalance.RebalanceCause;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.TopicPartitions;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A KIP-848 group, as every request but ConsumerGroupHeartbeat sees it. */
record ConsumerMembership(ConsumerGroup group, ClassicMemberAdapter classicMembers)
        implements CommittingMembership, ClassicRequests {
    private static final byte CLASSIC_MEMBER = 0;
    private static final byte CONSUMER_MEMBER = 1;

    @Override
    public void join(JoinRequest request, Now now, Consumer<JoinGroupResponseData> reply) {
        JoinGroupResponseData response = classicMembers.join(request, now);
        group.save(error ->
                reply.accept(error == Errors.NONE ? response : ClassicJoin.refusal(request.memberId(), error)));
    }

    @Override
    public void sync(SyncGroupRequestData request, Now now, Consumer<SyncGroupResponseData> reply) {
        SyncGroupResponseData response = classicMembers.sync(request, now);
        group.save(error -> reply.accept(error == Errors.NONE ? response : SyncPhase.refusal(error)));
    }

    /** The response need not wait for the log: at most it triggers a JoinGroup, whose response does. */
    @Override
    public Errors heartbeat(RequestingMember caller, Now now) {
        Errors result = classicMembers.heartbeat(caller, now);
        group.save(error -> {});
        return result;
    }

    /** This is also how an operator removes a member of either protocol, a static one by its instance id alone. */
    @Override
    public void leave(List<MemberIdentity> members, Now now, Consumer<GroupResult<List<Errors>>> reply) {
        List<Errors> outcomes = new ArrayList<>();
        for (MemberIdentity identity : members) {
            ConsumerMember instance = group.members().findInstance(identity.groupInstanceId());
            String memberId = identity.memberId().isEmpty() && instance != null ? instance.id() : identity.memberId();
            Errors error = group.members().check(memberId, identity.groupInstanceId());
            if (error == Errors.NONE) {
                group.remove(memberId, RebalanceCause.ofLeave(identity.reason()), now);
            }
            outcomes.add(error);
        }
        group.save(error -> reply.accept(new GroupResult<>(error, error == Errors.NONE ? outcomes : List.of())));
    }

    @Override
    public Errors admitCommit(RequestingMember caller, Set<TopicPartition> partitions, Now now) {
        return caller.generation() < 0 && isEmpty() ? Errors.NONE : checkMember(caller, partitions);
    }

    @Override
    public Errors checkMember(RequestingMember caller, Set<TopicPartition> partitions) {
        return check(caller, member -> group.mayCommit(member, caller.generation(), partitions));
    }

    @Override
    public Errors admitFetch(RequestingMember caller) {
        return caller.isNonMember() ? Errors.NONE : check(caller, member -> member.epoch() == caller.generation());
    }

    @Override
    public GroupDescription describe() {
        List<MemberDescription> members = group.members().all().stream()
                .map(member -> new MemberDescription(
                        member.id(),
                        member.profile().instanceId(),
                        member.profile().clientId(),
                        member.profile().clientHost(),
                        ClassicMember.NO_BYTES,
                        classicMembers.assignmentOf(member)))
                .toList();
        return new GroupDescription(
                group.id(),
                GroupType.CONSUMER,
                state(),
                protocolType(),
                group.assignor().name(),
                members);
    }

    @Override
    public GroupType type() {
        return GroupType.CONSUMER;
    }

    @Override
    public GroupState state() {
        if (isEmpty()) {
            return GroupState.EMPTY;
        } else if (group.epoch() > group.targetEpoch()) {
            return GroupState.ASSIGNING;
        }
        boolean reconciled = group.members().all().stream()
                .allMatch(member -> member.epoch() == group.targetEpoch()
                        && member.assignment().phase() == MemberAssignment.Phase.STABLE);
        return reconciled ? GroupState.STABLE : GroupState.RECONCILING;
    }

    @Override
    public String protocolType() {
        return ConsumerProtocol.TYPE;
    }

    @Override
    public Predicate<String> topicsInUse() {
        return group.subscribedTopics()::contains;
    }

    @Override
    public long emptySinceMs() {
        return group.emptySinceMs();
    }

    @Override
    public boolean isEmpty() {
        return group.members().size() == 0;
    }

    @Override
    public boolean isSaving() {
        return group.isSaving();
    }

    @Override
    public List<CoordinatorRecord> tombstones() {
        return group.tombstones();
    }

    /** No request is held here: they wait only for writes, which the writer fails itself. */
    @Override
    public void retire(Errors error) {
        group.retire();
    }

    static DescribedGroup describeError(String groupId, Errors error, String message) {
        return new DescribedGroup()
                .setGroupId(groupId)
                .setErrorCode(error.code())
                .setErrorMessage(message);
    }

    /** For ConsumerGroupDescribe, which unlike DescribeGroups shows epochs and target assignments. */
    DescribedGroup describeWithTargets() {
        AssignableTopics topics = group.context().topics().get();
        return new DescribedGroup()
                .setGroupId(group.id())
                .setGroupState(state().wireName())
                .setGroupEpoch(group.epoch())
                .setAssignmentEpoch(group.targetEpoch())
                .setAssignorName(group.assignor().name())
                .setMembers(group.members().all().stream()
                        .map(member -> describe(member, topics))
                        .toList());
    }

    private static ConsumerGroupDescribeResponseData.Member describe(ConsumerMember member, AssignableTopics topics) {
        MemberProfile profile = member.profile();
        return new ConsumerGroupDescribeResponseData.Member()
                .setMemberId(member.id())
                .setMemberType(member.isClassic() ? CLASSIC_MEMBER : CONSUMER_MEMBER)
                .setMemberEpoch(member.epoch())
                .setInstanceId(profile.instanceId())
                .setRackId(profile.rackId())
                .setClientId(profile.clientId())
                .setClientHost(profile.clientHost())
                .setSubscribedTopicNames(profile.topics())
                .setSubscribedTopicRegex(profile.regex())
                .setAssignment(assignment(member.assignment().all(), topics))
                .setTargetAssignment(assignment(member.target(), topics));
    }

    private static Assignment assignment(Set<PartitionId> partitions, AssignableTopics topics) {
        var assignment = new Assignment();
        topics.byTopic(partitions)
                .forEach((topic, indexes) -> assignment
                        .topicPartitions()
                        .add(new TopicPartitions()
                                .setTopicId(topic.id())
                                .setTopicName(topic.name())
                                .setPartitions(indexes)));
        return assignment;
    }

    private Errors check(RequestingMember caller, Predicate<ConsumerMember> isCurrent) {
        Errors error = group.members().check(caller.memberId(), caller.instanceId());
        if (error != Errors.NONE) {
            return error;
        }
        ConsumerMember member = group.members().get(caller.memberId());
        if (isCurrent.test(member)) {
            return Errors.NONE;
        }
        return member.isClassic() ? Errors.ILLEGAL_GENERATION : Errors.STALE_MEMBER_EPOCH;
    }
}
