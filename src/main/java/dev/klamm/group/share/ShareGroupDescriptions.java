package dev.klamm.group.share;

import dev.klamm.group.assignor.AssignableTopics;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.Member;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.TopicPartitions;
import org.apache.kafka.common.protocol.Errors;

/** A share group as ShareGroupDescribe shows it. */
public final class ShareGroupDescriptions {
    private ShareGroupDescriptions() {}

    public static DescribedGroup refusal(String groupId, Errors error, String message) {
        return new DescribedGroup()
                .setGroupId(groupId)
                .setErrorCode(error.code())
                .setErrorMessage(message);
    }

    public static DescribedGroup of(ShareGroup group) {
        AssignableTopics topics = group.context().topics().get();
        return new DescribedGroup()
                .setGroupId(group.id())
                .setGroupState(group.state().wireName())
                .setGroupEpoch(group.epoch())
                .setAssignmentEpoch(group.targetEpoch())
                .setAssignorName(SimpleAssignor.NAME)
                .setMembers(group.members().all().stream()
                        .map(member -> of(member, topics))
                        .toList());
    }

    private static Member of(ShareMember member, AssignableTopics topics) {
        var assignment = new Assignment();
        topics.byTopic(member.assigned())
                .forEach((topic, indexes) -> assignment
                        .topicPartitions()
                        .add(new TopicPartitions()
                                .setTopicId(topic.id())
                                .setTopicName(topic.name())
                                .setPartitions(indexes)));
        return new Member()
                .setMemberId(member.id())
                .setMemberEpoch(member.epoch())
                .setRackId(member.profile().rackId())
                .setClientId(member.profile().clientId())
                .setClientHost(member.profile().clientHost())
                .setSubscribedTopicNames(member.profile().topics())
                .setAssignment(assignment);
    }
}
