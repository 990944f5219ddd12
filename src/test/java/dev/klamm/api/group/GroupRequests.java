package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.WireClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData.MemberResponse;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.protocol.Errors;

/** The requests of one member of one group, built and sent by hand. */
final class GroupRequests {
    static final String TOPIC = "orders";
    static final byte[] METADATA = {1, 2, 3};
    static final byte[] ASSIGNMENT = {4, 5};

    final String groupId = "group-" + UUID.randomUUID();
    private final WireClient client;
    private final Uuid topicId;
    private String memberId = "";
    private int generation = -1;

    GroupRequests(WireClient client, Uuid topicId) {
        this.topicId = topicId;
        this.client = client;
    }

    String memberId() {
        return memberId;
    }

    JoinGroupRequestData joinRequest() {
        var request = new JoinGroupRequestData()
                .setGroupId(groupId)
                .setMemberId(memberId)
                .setSessionTimeoutMs(120_000)
                .setRebalanceTimeoutMs(120_000)
                .setProtocolType("connect");
        request.protocols()
                .add(new JoinGroupRequestProtocol().setName("sessioned").setMetadata(METADATA));
        return request;
    }

    JoinGroupResponseData join(int version) {
        JoinGroupResponseData response = client.send(Apis.JOIN_GROUP, version, joinRequest());
        memberId = response.memberId();
        generation = response.generationId();
        return response;
    }

    SyncGroupRequestData syncRequest() {
        return new SyncGroupRequestData()
                .setGroupId(groupId)
                .setMemberId(memberId)
                .setGenerationId(generation)
                .setProtocolType("connect")
                .setProtocolName("sessioned")
                .setAssignments(List.of(
                        new SyncGroupRequestAssignment().setMemberId(memberId).setAssignment(ASSIGNMENT)));
    }

    GroupRequests stabilize() {
        assertThat(join(3).errorCode()).isZero();
        assertThat(client.send(Apis.SYNC_GROUP, syncRequest()).errorCode()).isZero();
        return this;
    }

    /** Joins with server-side assignment, under an id of the broker's choosing where {@code id} is empty. */
    ConsumerGroupHeartbeatResponseData joinAsConsumer(int version, String id) {
        var request = new ConsumerGroupHeartbeatRequestData()
                .setGroupId(groupId)
                .setMemberId(id)
                .setRebalanceTimeoutMs(120_000)
                .setSubscribedTopicNames(List.of(TOPIC))
                .setTopicPartitions(List.of());
        ConsumerGroupHeartbeatResponseData response = client.send(Apis.CONSUMER_GROUP_HEARTBEAT, version, request);
        memberId = id.isEmpty() ? response.memberId() : id;
        generation = response.memberEpoch();
        return response;
    }

    GroupRequests claiming(int otherGeneration) {
        generation = otherGeneration;
        return this;
    }

    Errors heartbeat(int version) {
        var request = new HeartbeatRequestData()
                .setGroupId(groupId)
                .setMemberId(memberId)
                .setGenerationId(generation);
        return Errors.forCode(client.send(Apis.HEARTBEAT, version, request).errorCode());
    }

    /** The member's own error, wherever the version puts it. */
    Errors leave(int version) {
        var request = new LeaveGroupRequestData().setGroupId(groupId);
        if (version < 3) {
            return Errors.forCode(client.send(Apis.LEAVE_GROUP, version, request.setMemberId(memberId))
                    .errorCode());
        }
        request.members().add(new MemberIdentity().setMemberId(memberId));
        LeaveGroupResponseData response = client.send(Apis.LEAVE_GROUP, version, request);
        assertThat(response.errorCode()).isZero();
        assertThat(response.members()).extracting(MemberResponse::memberId).containsExactly(memberId);
        return Errors.forCode(response.members().get(0).errorCode());
    }

    /** Commits offset 42 at leader epoch 7, with each partition's metadata. */
    Map<Integer, Errors> commit(int version, Map<Integer, Optional<String>> metadata) {
        var topic = new OffsetCommitRequestTopic().setName(TOPIC).setTopicId(topicId);
        metadata.forEach((index, note) -> topic.partitions()
                .add(new OffsetCommitRequestPartition()
                        .setPartitionIndex(index)
                        .setCommittedOffset(42)
                        .setCommittedLeaderEpoch(7)
                        .setCommittedMetadata(note.orElse(null))));
        var request = new OffsetCommitRequestData()
                .setGroupId(groupId)
                .setMemberId(memberId)
                .setGenerationIdOrMemberEpoch(generation)
                .setTopics(List.of(topic));
        return client.send(Apis.OFFSET_COMMIT, version, request).topics().stream()
                .flatMap(result -> result.partitions().stream())
                .collect(Collectors.toMap(
                        OffsetCommitResponsePartition::partitionIndex, result -> Errors.forCode(result.errorCode())));
    }

    GroupRequests withOffset() {
        assertThat(commit(9, Map.of(0, Optional.of("note")))).isEqualTo(Map.of(0, Errors.NONE));
        return this;
    }

    record Fetched(int partition, long offset, int leaderEpoch, String metadata, int errorCode) {}

    /** With no partitions, asks for all. */
    List<Fetched> fetch(int version, Integer... partitions) {
        var request = new OffsetFetchRequestData();
        if (version < 8) {
            var topic = new OffsetFetchRequestTopic().setName(TOPIC).setPartitionIndexes(List.of(partitions));
            request.setGroupId(groupId).setTopics(partitions.length == 0 ? null : List.of(topic));
            return client.send(Apis.OFFSET_FETCH, version, request).topics().stream()
                    .flatMap(result -> result.partitions().stream())
                    .map(p -> new Fetched(
                            p.partitionIndex(),
                            p.committedOffset(),
                            p.committedLeaderEpoch(),
                            p.metadata(),
                            p.errorCode()))
                    .toList();
        }
        var topic = new OffsetFetchRequestTopics()
                .setName(TOPIC)
                .setTopicId(topicId)
                .setPartitionIndexes(List.of(partitions));
        request.groups()
                .add(new OffsetFetchRequestGroup()
                        .setGroupId(groupId)
                        .setTopics(partitions.length == 0 ? null : List.of(topic)));
        return client.send(Apis.OFFSET_FETCH, version, request).groups().get(0).topics().stream()
                .flatMap(result -> result.partitions().stream())
                .map(p -> new Fetched(
                        p.partitionIndex(), p.committedOffset(), p.committedLeaderEpoch(), p.metadata(), p.errorCode()))
                .toList();
    }

    DescribedGroup describe(int version) {
        var request = new DescribeGroupsRequestData()
                .setGroups(List.of(groupId))
                .setIncludeAuthorizedOperations(version >= 3);
        return client.send(Apis.DESCRIBE_GROUPS, version, request).groups().get(0);
    }

    Errors delete(int version) {
        var request = new DeleteGroupsRequestData().setGroupsNames(List.of(groupId, groupId));
        var results = client.send(Apis.DELETE_GROUPS, version, request).results();
        assertThat(results).hasSize(1);
        return Errors.forCode(results.find(groupId).errorCode());
    }

    OffsetDeleteResponseData deleteOffsets(int... partitions) {
        var topic = new OffsetDeleteRequestTopic().setName(TOPIC);
        for (int partition : partitions) {
            topic.partitions().add(new OffsetDeleteRequestPartition().setPartitionIndex(partition));
        }
        var request = new OffsetDeleteRequestData().setGroupId(groupId);
        request.topics().add(topic);
        return client.send(Apis.OFFSET_DELETE, request);
    }
}
