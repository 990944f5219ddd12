package dev.klamm.group.streams;

import dev.klamm.group.common.GroupState;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.KeyValue;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Member;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData.Topology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskOffset;

/** A group as StreamsGroupDescribe shows it. */
record StreamsDescription(StreamsGroup group, TopologyLayout layout) {
    DescribedGroup in(GroupState state) {
        List<Subtopology> subtopologies = group.topology().subtopologies().stream()
                .map(each -> new Subtopology()
                        .setSubtopologyId(each.subtopologyId())
                        .setSourceTopics(each.sourceTopics())
                        .setRepartitionSinkTopics(each.repartitionSinkTopics())
                        .setRepartitionSourceTopics(topics(each.repartitionSourceTopics()))
                        .setStateChangelogTopics(topics(each.stateChangelogTopics())))
                .toList();
        return new DescribedGroup()
                .setGroupId(group.id())
                .setGroupState(state.wireName())
                .setGroupEpoch(group.metadata().epoch())
                .setAssignmentEpoch(group.targetEpoch())
                .setAssignorName(StickyTaskAssignor.NAME)
                .setTopology(new Topology().setEpoch(group.topology().epoch()).setSubtopologies(subtopologies))
                .setMembers(group.members().all().stream().map(this::member).toList());
    }

    private List<TopicInfo> topics(List<StreamsGroupHeartbeatRequestData.TopicInfo> topics) {
        return topics.stream()
                .map(topic -> new TopicInfo()
                        .setName(topic.name())
                        .setPartitions(Math.max(topic.partitions(), layout.partitionsOf(topic.name())))
                        .setReplicationFactor(topic.replicationFactor())
                        .setTopicConfigs(topic.topicConfigs().stream()
                                .map(config -> pair(config.key(), config.value()))
                                .toList()))
                .toList();
    }

    private Member member(StreamsMember member) {
        StreamsProfile profile = member.profile();
        StreamsProfile.UserEndpoint endpoint = profile.endpoint();
        StreamsSessions.Session session = group.sessions().of(member.id());
        return new Member()
                .setMemberId(member.id())
                .setMemberEpoch(member.epoch())
                .setProcessId(profile.processId())
                .setInstanceId(profile.instanceId())
                .setTopologyEpoch(profile.topologyEpoch())
                .setRackId(profile.rackId())
                .setClientId(profile.clientId())
                .setClientHost(profile.clientHost())
                .setUserEndpoint(
                        endpoint == null
                                ? null
                                : new Endpoint().setHost(endpoint.host()).setPort(endpoint.port()))
                .setClientTags(profile.tags().stream()
                        .map(tag -> pair(tag.key(), tag.value()))
                        .toList())
                .setTaskOffsets(offsets(session.offsets()))
                .setTaskEndOffsets(offsets(session.endOffsets()))
                .setAssignment(assignment(member.assignment().assigned()))
                .setTargetAssignment(assignment(member.target()));
    }

    private static List<StreamsGroupDescribeResponseData.TaskOffset> offsets(List<TaskOffset> reported) {
        return reported.stream()
                .map(each -> new StreamsGroupDescribeResponseData.TaskOffset()
                        .setSubtopologyId(each.subtopologyId())
                        .setPartition(each.partition())
                        .setOffset(each.offset()))
                .toList();
    }

    private static Assignment assignment(TaskSet tasks) {
        BiFunction<String, List<Integer>, TaskIds> entry =
                (id, partitions) -> new TaskIds().setSubtopologyId(id).setPartitions(partitions);
        return new Assignment()
                .setActiveTasks(TaskId.grouped(tasks.active(), entry))
                .setStandbyTasks(TaskId.grouped(tasks.standby(), entry));
    }

    private static KeyValue pair(String key, String value) {
        return new KeyValue().setKey(key).setValue(value);
    }
}
