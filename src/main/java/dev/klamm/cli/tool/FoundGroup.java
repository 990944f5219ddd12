package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.Objects.requireNonNull;

import dev.klamm.ops.PartitionLists;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ShareGroupDescription;
import org.apache.kafka.clients.admin.SharePartitionOffsetInfo;
import org.apache.kafka.clients.admin.StreamsGroupDescription;
import org.apache.kafka.clients.admin.StreamsGroupMemberDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** A group of any type, for which Kafka's admin client has a call each. Its members are sorted by id. */
record FoundGroup(
        String id, GroupType type, GroupState state, Node coordinator, String assignor, List<Reader> members) {
    /** A Streams member has the inputs of its active tasks, which a narrow topic may not have. */
    record Reader(String id, @Nullable String instance, String client, String host, Set<TopicPartition> partitions) {}

    /** Null for an unknown group. */
    static @Nullable FoundGroup find(Admin admin, String id) {
        List<String> ids = List.of(id);
        return ifFound(() -> of(requireNonNull(
                        await(admin.describeConsumerGroups(ids).all()).get(id))))
                .or(() -> ifFound(() -> of(requireNonNull(
                        await(admin.describeShareGroups(ids).all()).get(id)))))
                .or(() -> ifFound(() -> of(requireNonNull(
                        await(admin.describeStreamsGroups(ids).all()).get(id)))))
                .orElse(null);
    }

    /** Leaves out the partitions in which the share group has no start offset. */
    static Map<TopicPartition, SharePartitionOffsetInfo> shareOffsets(Admin admin, String id) {
        Map<TopicPartition, SharePartitionOffsetInfo> offsets = new TreeMap<>(PartitionLists.BY_NAME);
        await(admin.listShareGroupOffsets(Map.of(id, new ListShareGroupOffsetsSpec()))
                        .partitionsToOffsetInfo(id))
                .forEach((partition, info) -> {
                    if (info != null && info.startOffset() >= 0) {
                        offsets.put(partition, info);
                    }
                });
        return offsets;
    }

    boolean isShareGroup() {
        return type == GroupType.SHARE;
    }

    /** Older brokers describe an unknown group as being in the state Dead, and lack the newer types. */
    private static Optional<FoundGroup> ifFound(Supplier<FoundGroup> call) {
        try {
            return Optional.of(call.get()).filter(group -> group.state != GroupState.DEAD);
        } catch (GroupIdNotFoundException | UnsupportedVersionException notOfThisType) {
            return Optional.empty();
        }
    }

    private static FoundGroup of(ConsumerGroupDescription group) {
        Stream<Reader> members = group.members().stream()
                .map(each -> new Reader(
                        each.consumerId(),
                        each.groupInstanceId().orElse(null),
                        each.clientId(),
                        each.host(),
                        each.assignment().topicPartitions()));
        return new FoundGroup(
                group.groupId(),
                group.type(),
                group.groupState(),
                group.coordinator(),
                group.partitionAssignor(),
                sorted(members));
    }

    private static FoundGroup of(ShareGroupDescription group) {
        Stream<Reader> members = group.members().stream()
                .map(each -> new Reader(
                        each.consumerId(),
                        null,
                        each.clientId(),
                        each.host(),
                        each.assignment().topicPartitions()));
        return new FoundGroup(
                group.groupId(), GroupType.SHARE, group.groupState(), group.coordinator(), "", sorted(members));
    }

    private static FoundGroup of(StreamsGroupDescription group) {
        Stream<Reader> members = group.members().stream()
                .map(each -> new Reader(
                        each.memberId(),
                        each.instanceId().orElse(null),
                        each.clientId(),
                        each.clientHost(),
                        inputsOf(each, group)));
        return new FoundGroup(
                group.groupId(),
                GroupType.STREAMS,
                group.groupState(),
                group.coordinator(),
                group.assignorName().orElse(""),
                sorted(members));
    }

    private static Set<TopicPartition> inputsOf(StreamsGroupMemberDescription member, StreamsGroupDescription group) {
        Set<TopicPartition> inputs = new HashSet<>();
        for (var tasks : member.assignment().activeTasks()) {
            group.subtopologies().stream()
                    .filter(each -> each.subtopologyId().equals(tasks.subtopologyId()))
                    .flatMap(each -> Stream.concat(
                            each.sourceTopics().stream(), each.repartitionSourceTopics().keySet().stream()))
                    .forEach(
                            topic -> tasks.partitions().forEach(index -> inputs.add(new TopicPartition(topic, index))));
        }
        return inputs;
    }

    private static List<Reader> sorted(Stream<Reader> members) {
        return members.sorted(Comparator.comparing(Reader::id)).toList();
    }
}
