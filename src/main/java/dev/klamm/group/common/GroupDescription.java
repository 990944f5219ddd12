package dev.klamm.group.common;

import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * An immutable snapshot of a group's membership.
 *
 * @param protocolType "consumer", "connect" or the like; empty for a group that only stores offsets
 * @param protocol the assignor; empty while a classic group is not stable, as are its members' metadata and assignments
 */
public record GroupDescription(
        String id,
        GroupType type,
        GroupState state,
        String protocolType,
        String protocol,
        List<MemberDescription> members) {

    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes that nobody changes or compares.
    public record MemberDescription(
            String id,
            @Nullable String instanceId,
            String clientId,
            String clientHost,
            byte[] metadata,
            byte[] assignment) {}

    public static GroupDescription ofMissing(String id) {
        return new GroupDescription(id, GroupType.CLASSIC, GroupState.DEAD, "", "", List.of());
    }

    /** The partitions assigned to a member. Empty unless it is a consumer, a share consumer or a thread of a Streams group. */
    public List<TopicPartition> partitionsOf(MemberDescription member) {
        return protocolType.equals(ConsumerProtocol.TYPE) || type == GroupType.SHARE || type == GroupType.STREAMS
                ? ConsumerProtocol.assignmentIn(member.assignment())
                        .map(found -> ConsumerProtocol.partitionsIn(found.topics()))
                        .orElse(List.of())
                : List.of();
    }
}
