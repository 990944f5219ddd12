package dev.klamm.group;

import dev.klamm.group.assignor.PartitionId;
import dev.klamm.group.consumer.AssignableTopics;
import dev.klamm.group.consumer.ConsumerGroup;
import dev.klamm.group.consumer.ConsumerMember;
import dev.klamm.group.consumer.MemberProfile;
import java.util.Set;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.TopicPartitions;
import org.apache.kafka.common.protocol.Errors;

/** Builds the responses of ConsumerGroupDescribe, which unlike DescribeGroups show epochs and target assignments. */
final class ConsumerDescriber {
    private static final byte CLASSIC_MEMBER = 0;
    private static final byte CONSUMER_MEMBER = 1;

    private ConsumerDescriber() {}

    static DescribedGroup refusal(String groupId, Errors error, String message) {
        return new DescribedGroup()
                .setGroupId(groupId)
                .setErrorCode(error.code())
                .setErrorMessage(message);
    }

    static DescribedGroup describe(ConsumerMembership membership) {
        ConsumerGroup group = membership.group();
        AssignableTopics topics = group.context().topics().get();
        return new DescribedGroup()
                .setGroupId(group.id())
                .setGroupState(membership.state().wireName())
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
}
