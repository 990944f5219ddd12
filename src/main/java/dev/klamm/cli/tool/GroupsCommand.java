package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.Comparator.comparing;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.json.JsonMapper;
import dev.klamm.ops.OffsetPosition;
import dev.klamm.ops.OffsetProblems;
import dev.klamm.ops.OffsetRange;
import dev.klamm.ops.OpenTransaction;
import dev.klamm.ops.PartitionLists;
import dev.klamm.ops.Quantities;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "groups", description = "Show groups and their lag, and change their offsets.")
record GroupsCommand(CommandSession session) {
    record Summary(
            String group, @Nullable String state, @Nullable String type, String protocol) {}

    /** The total lag is null if nothing is committed, or if the end offset of any partition with a committed offset is unknown. */
    record Details(
            String group,
            String type,
            String state,
            int coordinator,
            String assignor,
            @Nullable Long lag,
            List<Offset> offsets,
            List<Member> members,
            List<HeldBack> heldBack,
            long deletedUnread,
            int uncommittedPartitions,
            int partitionsBeyondEnd) {}

    record Offset(
            String topic,
            int partition,
            @Nullable Long offset,
            @Nullable Long endOffset,
            @Nullable Long lag,
            @Nullable String member,
            @Nullable Long deletedUnread) {}

    /** A partition that read_committed consumers cannot read past {@code startOffset}, where a transaction begins. */
    record HeldBack(
            String topic,
            int partition,
            long startOffset,
            String transaction,
            @Nullable String transactionalId,
            @Nullable Long producerId,
            @Nullable Instant started) {}

    record Member(String member, @Nullable String instance, String client, String host, int partitions) {
        static Member of(FoundGroup.Reader reader, int partitions) {
            return new Member(reader.id(), reader.instance(), reader.client(), reader.host(), partitions);
        }
    }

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
                "There are no groups, or none that you may see.");
    }

    @Command(description = "Show a group's members, offsets and lag.")
    void describe(@Parameters(paramLabel = "GROUP") String name) {
        FoundGroup group = requireGroup(name);
        if (group.isShareGroup()) {
            new ShareGroupOutput(session, group).print();
            return;
        }
        Map<TopicPartition, Long> committed = committed(name);
        Map<TopicPartition, String> readers = new HashMap<>();
        group.members().forEach(member -> member.partitions().forEach(id -> readers.put(id, member.id())));
        Set<TopicPartition> partitions = new TreeSet<>(PartitionLists.BY_NAME);
        partitions.addAll(committed.keySet());
        partitions.addAll(readers.keySet());
        Collection<TopicDescription> topics = AdminLookups.topicsOf(session.admin(), partitions);
        if (group.type() == GroupType.STREAMS) {
            partitions.retainAll(committed.keySet()); // A task may have no partition in a narrow topic.
        }
        partitions.addAll(AdminLookups.partitionsOf(topics));
        List<Member> members = group.members().stream()
                .map(each -> Member.of(each, (int)
                        each.partitions().stream().filter(partitions::contains).count()))
                .toList();
        Map<TopicPartition, OffsetRange> ranges = AdminLookups.ranges(
                session.admin(),
                topics.stream()
                        .flatMap(topic -> AdminLookups.online(topic).stream())
                        .toList());
        List<Offset> offsets = new ArrayList<>();
        long total = 0;
        OffsetProblems problems = OffsetProblems.NONE;
        for (TopicPartition id : partitions) {
            Long offset = committed.get(id);
            OffsetRange range = ranges.get(id);
            Long end = range == null ? null : range.end();
            Long lag = offset == null || range == null ? null : range.lagOf(offset);
            Long deleted = offset == null || range == null ? null : range.deletedFrom(offset);
            total += Objects.requireNonNullElse(lag, 0L);
            problems = range == null ? problems : problems.plus(OffsetProblems.of(offset, range));
            offsets.add(new Offset(id.topic(), id.partition(), offset, end, lag, readers.get(id), deleted));
        }
        List<HeldBack> heldBack = heldBack(committed, ranges);
        session.print(new Details(
                name,
                group.type().toString(),
                group.state().toString(),
                group.coordinator().id(),
                group.assignor(),
                !committed.isEmpty() && ranges.keySet().containsAll(committed.keySet()) ? total : null,
                offsets,
                members,
                heldBack,
                problems.deletedUnread(),
                problems.uncommitted(),
                problems.beyondEnd()));
        if (!session.json) {
            explain(problems, heldBack);
            if (group.state() == GroupState.NOT_READY) {
                session.note("The group runs no tasks, as when a topic is missing. " + CommandFailure.SEE_DOCTOR);
            }
        }
    }

    private List<HeldBack> heldBack(Map<TopicPartition, Long> committed, Map<TopicPartition, OffsetRange> ranges) {
        Map<TopicPartition, Long> stable = AdminLookups.stableOffsets(session.admin(), ranges.keySet());
        stable.entrySet()
                .removeIf(entry -> !OpenTransaction.holdsBack(
                        committed.get(entry.getKey()),
                        entry.getValue(),
                        Objects.requireNonNull(ranges.get(entry.getKey())).end()));
        try {
            return OpenTransaction.oldestOfEachPartition(new AdminTransactions(session.admin()).find(stable.keySet()))
                    .stream()
                    .map(open -> new HeldBack(
                            open.writes().partition().topic(),
                            open.writes().partition().partition(),
                            open.writes().startOffset(),
                            JsonMapper.nameOf(open.state()),
                            open.transactionalId(),
                            open.writes().producerId(),
                            Optional.ofNullable(open.startedMs())
                                    .map(Instant::ofEpochMilli)
                                    .orElse(null)))
                    .toList();
        } catch (AuthorizationException | TimeoutException cannotLookUp) {
            // Producers need Read on their topic, and every broker must answer. The offsets are still worth showing.
            String unknown = JsonMapper.nameOf(OpenTransaction.State.UNKNOWN);
            return stable.entrySet().stream()
                    .map(entry -> new HeldBack(
                            entry.getKey().topic(),
                            entry.getKey().partition(),
                            entry.getValue(),
                            unknown,
                            null,
                            null,
                            null))
                    .toList();
        }
    }

    private void explain(OffsetProblems problems, List<HeldBack> heldBack) {
        if (problems.deletedUnread() > 0) {
            session.note("Deleted unread: " + Quantities.count(problems.deletedUnread(), "record")
                    + " of the lag. The group goes on where its auto.offset.reset says.");
        }
        if (problems.uncommitted() > 0) {
            session.note("The group has no offset in " + Quantities.count(problems.uncommitted(), "partition")
                    + " with records, which the lag leaves out.");
        }
        if (problems.beyondEnd() > 0) {
            session.note(
                    "The group's offset is beyond the end of " + Quantities.count(problems.beyondEnd(), "partition")
                            + ", so it may miss new records. See: klamm groups reset-offsets");
        }
        if (!heldBack.isEmpty()) {
            HeldBack first = heldBack.get(0);
            session.note("With read_committed, the group cannot read past a transaction in "
                    + Quantities.count(heldBack.size(), "partition") + ". If that lasts"
                    + (first.transaction().equals(JsonMapper.nameOf(OpenTransaction.State.MIRRORED))
                            ? ", end it at the source of the mirror."
                            : ": "
                                    + OpenTransaction.abortCommand(
                                            first.topic(), first.partition(), first.startOffset())));
        }
    }

    @Command(name = "reset-offsets", description = "Set where a group goes on reading. Its consumers must be stopped.")
    void resetOffsets(
            @Parameters(paramLabel = "GROUP") String name,
            @Option(names = "--to", required = true, paramLabel = "POSITION", description = Units.POSITIONS + ".")
                    OffsetPosition position,
            @Option(names = "--topic", paramLabel = "TOPIC", description = "Default: all in which it has offsets.")
                    @Nullable
                    String topic,
            @Option(names = "--share", description = "Make it a share group, if it does not exist yet.") boolean share,
            @Mixin PartitionOption partitionOption,
            @Mixin ConfirmationOptions confirmation) {
        partitionOption.requireTopic(topic);
        FoundGroup group = FoundGroup.find(session.admin(), name);
        boolean isShareGroup = group == null ? share : group.isShareGroup();
        if (share && !isShareGroup) {
            throw new CommandFailure(
                    Kind.USAGE,
                    "Group " + name + " is not a share group.",
                    "Leave out --share, or choose another name.");
        }
        if (group != null && !group.members().isEmpty()) {
            throw new CommandFailure(
                    Kind.FAILED,
                    "Group " + name + " has " + Quantities.count(group.members().size(), "member") + ".",
                    "Stop its consumers first.");
        }
        Map<TopicPartition, Long> committed = isShareGroup ? startOffsets(name) : committed(name);
        Collection<TopicPartition> partitions = topic == null
                ? AdminLookups.partitionsOf(AdminLookups.topicsOf(session.admin(), committed.keySet()))
                : partitionOption.in(session, topic);
        if (partitions.isEmpty()) {
            throw new CommandFailure(
                    Kind.NOT_FOUND, "Group " + name + " has no offsets.", "Name a topic with --topic.");
        }
        List<Reset> rows = new ArrayList<>();
        Map<TopicPartition, OffsetAndMetadata> request = new HashMap<>();
        Map<TopicPartition, Long> targets = AdminLookups.offsets(session.admin(), partitions, position);
        targets.forEach((id, offset) -> {
            rows.add(new Reset(id.topic(), id.partition(), committed.get(id), offset));
            request.put(id, new OffsetAndMetadata(offset));
        });
        session.print(rows, "");
        if (confirmation.isGiven(session, "Move group " + name + " to the new offsets?")) {
            await(
                    isShareGroup
                            ? session.admin()
                                    .alterShareGroupOffsets(name, targets)
                                    .all()
                            : session.admin()
                                    .alterConsumerGroupOffsets(name, request)
                                    .all());
            session.note("Reset the offsets.");
        }
    }

    @Command(name = "delete-offsets", description = "Make a group forget a topic that it no longer reads.")
    void deleteOffsets(
            @Parameters(paramLabel = "GROUP") String name,
            @Option(names = "--topic", required = true, paramLabel = "TOPIC") String topic,
            @Mixin PartitionOption partitionOption,
            @Mixin ConfirmationOptions confirmation) {
        boolean isShareGroup = requireGroup(name).isShareGroup();
        if (isShareGroup && partitionOption.indexes != null) {
            throw new CommandFailure(
                    Kind.USAGE,
                    "A share group forgets a topic as a whole.",
                    "Leave out --partition, or use klamm groups reset-offsets.");
        }
        Map<TopicPartition, Long> toDelete = isShareGroup ? startOffsets(name) : committed(name);
        toDelete.keySet().retainAll(Set.copyOf(partitionOption.in(session, topic)));
        List<TopicsCommand.Offset> rows = new ArrayList<>();
        toDelete.forEach((id, offset) -> rows.add(new TopicsCommand.Offset(id.topic(), id.partition(), offset)));
        session.print(rows, "Group " + name + " has no such offsets.");
        if (!toDelete.isEmpty() && confirmation.isGiven(session, "Delete these offsets?")) {
            await(
                    isShareGroup
                            ? session.admin()
                                    .deleteShareGroupOffsets(name, Set.of(topic))
                                    .topicResult(topic)
                            : session.admin()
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

    private FoundGroup requireGroup(String name) {
        FoundGroup group = FoundGroup.find(session.admin(), name);
        if (group == null) {
            throw new CommandFailure(Kind.NOT_FOUND, "There is no group " + name + ".", "See: klamm groups list");
        }
        return group;
    }

    private Map<TopicPartition, Long> startOffsets(String name) {
        Map<TopicPartition, Long> offsets = new TreeMap<>(PartitionLists.BY_NAME);
        FoundGroup.shareOffsets(session.admin(), name).forEach((id, info) -> offsets.put(id, info.startOffset()));
        return offsets;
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
}
