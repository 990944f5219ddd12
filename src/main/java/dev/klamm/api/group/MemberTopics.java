package dev.klamm.api.group;

import java.nio.ByteBuffer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.MessageUtil;

/** Finds and hides the topic names that a group member's description reveals. */
final class MemberTopics {
    /** Of the consumer protocol. Later versions only append fields, which a member's description does not need. */
    private static final short FIRST_VERSION = 0;

    private MemberTopics() {}

    static Stream<String> of(ConsumerGroupDescribeResponseData.Member member) {
        return Stream.concat(
                member.subscribedTopicNames().stream(),
                Stream.of(member.assignment(), member.targetAssignment())
                        .flatMap(assignment -> assignment.topicPartitions().stream())
                        .map(topic -> topic.topicName()));
    }

    /** Removes the hidden topics and, if there are any, the assignor's user data, which may name them too. */
    static void conceal(DescribedGroupMember member, Predicate<String> visible) {
        var subscription = new ConsumerProtocolSubscription();
        var assignment = new ConsumerProtocolAssignment();
        if (!read(subscription, member.memberMetadata()) || !read(assignment, member.memberAssignment())) {
            return;
        }
        boolean subscribesToHidden = subscription.topics().removeIf(visible.negate());
        boolean holdsHidden = assignment.assignedPartitions().removeIf(topic -> !visible.test(topic.topic()));
        if (subscribesToHidden || holdsHidden) {
            member.setMemberMetadata(bytesOf(subscription.setUserData(null)))
                    .setMemberAssignment(bytesOf(assignment.setUserData(null)));
        }
    }

    /** False for bytes that are not in the consumer protocol's format, in which no topic can be found. */
    private static boolean read(Message message, byte[] bytes) {
        try {
            if (bytes.length > 0) {
                message.read(new ByteBufferAccessor(ByteBuffer.wrap(bytes).position(Short.BYTES)), FIRST_VERSION);
            }
            return true;
        } catch (RuntimeException malformed) {
            return false;
        }
    }

    private static byte[] bytesOf(Message message) {
        return MessageUtil.toVersionPrefixedBytes(FIRST_VERSION, message);
    }
}
