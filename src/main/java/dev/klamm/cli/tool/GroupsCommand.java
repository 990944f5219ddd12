package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.Comparator.comparing;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.ops.OffsetPosition;
import dev.klamm.ops.OffsetRange;
import dev.klamm.ops.PartitionLists;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "groups", description = "Show consumer groups and their lag, and change their offsets.")
record GroupsCommand(CommandSession session) {
    record Summary(
            String group, @Nullable String state, @Nullable String type, String protocol) {}

    /** The total lag is null if the end offset of any partition with a committed offset is unknown. */
    record Details(
            String group,
            String state,
            int coordinator,
            String assignor,
            @Nullable Long lag,
            List<Offset> offsets,
            List<Member> members) {}

    record Offset(
            String topic,
            int partition,
            @Nullable Long offset,
            @Nullable Long endOffset,
            @Nullable Long lag,
            @Nullable String member) {}

    record Member(String member, @Nullable String instance, String client, String host, int partitions) {}

    record Reset(String topic, int partition, @Nullable Long offset, long newOffset) {}

    record GroupName(String group) {}

    @Command(description = "List the groups.")
    void list() {
        session.print(
                await(session.admin().listGroups().all()).stream()
                        .sorted(comparing(GroupListing::groupId))
                        .map(group -> new Summary(
                                group.groupId(),
                                group.groupState().map(Object::toString).orElse(null),
                                group.type().map(Object::toString).orElse(null),
                                group.protocol()))
                        .toList(),
                "There are no groups.");
    }

    @Command(description = "Show a group's members, offsets and lag.")
    void describe(@Parameters(paramLabel = "GROUP") String name) {
        ConsumerGroupDescription group = requireGroup(name);
        Map<TopicPartition, Long> committed = committed(name);
        Map<TopicPartition, String> readers = new HashMap<>();
        List<Member> members = new ArrayList<>();
        for (MemberDescription member : group.members()) {
            Set<TopicPartition> assigned = member.assignment().topicPartitions();
            assigned.forEach(id -> readers.put(id, member.consumerId()));
            members.add(new Member(
                    member.consumerId(),
                    member.groupInstanceId().orElse(null),
                    member.clientId(),
                    member.host(),
                    assigned.size()));
        }
        members.sort(comparing(Member::member));
        Set<TopicPartition> partitions = new TreeSet<>(PartitionLists.BY_NAME);
        partitions.addAll(committed.keySet());
        partitions.addAll(readers.keySet());
        Map<TopicPartition, Long> ends = AdminLookups.offsets(session.admin(), online(partitions), OffsetSpec.latest());
        List<Offset> offsets = new ArrayList<>();
        long total = 0;
        for (TopicPartition id : partitions) {
            Long offset = committed.get(id);
            Long end = ends.get(id);
            // As in Kafka's tool, records that retention has removed still count.
            Long lag = offset == null || end == null ? null : new OffsetRange(0, end).lagOf(offset);
            total += Objects.requireNonNullElse(lag, 0L);
            offsets.add(new Offset(id.topic(), id.partition(), offset, end, lag, readers.get(id)));
        }
        session.print(new Details(
                name,
                group.groupState().toString(),
                group.coordinator().id(),
                group.partitionAssignor(),
                ends.keySet().containsAll(committed.keySet()) ? total : null,
                offsets,
                members));
    }

    @Command(name = "reset-offsets", description = "Set where a group goes on reading. Its consumers must be stopped.")
    void resetOffsets(
            @Parameters(paramLabel = "GROUP") String name,
            @Option(names = "--to", required = true, paramLabel = "POSITION", description = Units.POSITIONS + ".")
                    OffsetPosition position,
            @Option(names = "--topic", paramLabel = "TOPIC", description = "Default: those that it has offsets for.")
                    @Nullable
                    String topic,
            @Mixin PartitionOption partitionOption,
            @Mixin ConfirmationOptions confirmation) {
        partitionOption.requireTopic(topic);
        ConsumerGroupDescription group = find(name);
        if (group != null && !group.members().isEmpty()) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "Group " + name + " has " + Units.count(group.members().size(), "member") + ".",
                    "Stop its consumers first.");
        }
        Map<TopicPartition, Long> committed = committed(name);
        Collection<TopicPartition> partitions = topic == null ? committed.keySet() : partitionOption.in(session, topic);
        if (partitions.isEmpty()) {
            throw new CommandFailure(
                    Kind.NOT_FOUND, "Group " + name + " has no offsets.", "Name a topic with --topic.");
        }
        List<Reset> rows = new ArrayList<>();
        Map<TopicPartition, OffsetAndMetadata> request = new HashMap<>();
        AdminLookups.offsets(session.admin(), partitions, position).forEach((id, offset) -> {
            rows.add(new Reset(id.topic(), id.partition(), committed.get(id), offset));
            request.put(id, new OffsetAndMetadata(offset));
        });
        session.print(rows, "");
        if (confirmation.isGiven(session, "Move group " + name + " to the new offsets?")) {
            await(session.admin().alterConsumerGroupOffsets(name, request).all());
            session.note("Reset the offsets.");
        }
    }

    @Command(name = "delete-offsets", description = "Make a group forget a topic that it no longer reads.")
    void deleteOffsets(
            @Parameters(paramLabel = "GROUP") String name,
            @Option(names = "--topic", required = true, paramLabel = "TOPIC") String topic,
            @Mixin PartitionOption partitionOption,
            @Mixin ConfirmationOptions confirmation) {
        requireGroup(name);
        Map<TopicPartition, Long> toDelete = committed(name);
        toDelete.keySet().retainAll(Set.copyOf(partitionOption.in(session, topic)));
        List<TopicsCommand.Offset> rows = new ArrayList<>();
        toDelete.forEach((id, offset) -> rows.add(new TopicsCommand.Offset(id.topic(), id.partition(), offset)));
        session.print(rows, "Group " + name + " has no such offsets.");
        if (!toDelete.isEmpty() && confirmation.isGiven(session, "Delete these offsets?")) {
            await(session.admin()
                    .deleteConsumerGroupOffsets(name, toDelete.keySet())
                    .all());
            session.note("Deleted the offsets.");
        }
    }

    @Command(description = "Delete groups with their offsets.")
    void delete(
            @Parameters(paramLabel = "GROUP", arity = "1..*") List<String> names,
            @Mixin ConfirmationOptions confirmation) {
        List<String> distinct = names.stream().distinct().toList();
        List<GroupName> groups = distinct.stream().map(GroupName::new).toList();
        distinct.forEach(this::requireGroup);
        String listed = String.join(", ", distinct);
        if (confirmation.isGiven(session, "Delete " + listed + ", with all offsets?")) {
            await(session.admin().deleteConsumerGroups(distinct).all());
            session.done("Deleted " + listed + ".", groups);
        } else {
            session.print(groups, "");
        }
    }

    private ConsumerGroupDescription requireGroup(String name) {
        ConsumerGroupDescription group = find(name);
        if (group == null) {
            throw new CommandFailure(Kind.NOT_FOUND, "There is no group " + name + ".", "See: klamm groups list");
        }
        return group;
    }

    /** Null for an unknown group, which older brokers describe as being in the state Dead. */
    private @Nullable ConsumerGroupDescription find(String name) {
        try {
            var described = session.admin().describeConsumerGroups(List.of(name));
            ConsumerGroupDescription group = await(described.all()).get(name);
            return group == null || group.groupState() == GroupState.DEAD ? null : group;
        } catch (GroupIdNotFoundException e) {
            return null;
        }
    }

    private Map<TopicPartition, Long> committed(String name) {
        Map<TopicPartition, Long> offsets = new TreeMap<>(PartitionLists.BY_NAME);
        await(session.admin().listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata())
                .forEach((id, commit) -> {
                    if (commit != null) {
                        offsets.put(id, commit.offset());
                    }
                });
        return offsets;
    }

    private List<TopicPartition> online(Set<TopicPartition> partitions) {
        Set<String> topics = new TreeSet<>();
        partitions.forEach(id -> topics.add(id.topic()));
        topics.retainAll(await(session.admin().listTopics().names()));
        return await(session.admin().describeTopics(topics).allTopicNames()).values().stream()
                .flatMap(topic -> AdminLookups.online(topic).stream())
                .filter(partitions::contains)
                .toList();
    }
}
