package dev.klamm.cli.tool;

import static dev.klamm.ops.plan.KafkaClusterAdmin.await;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import dev.klamm.cli.tool.CommandFailure.Kind;
import dev.klamm.ops.OffsetPosition;
import dev.klamm.ops.OffsetRange;
import dev.klamm.ops.PartitionLists;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Admin client lookups that commands share. A missing topic, partition or broker is a {@link CommandFailure}. */
final class AdminLookups {
    private AdminLookups() {}

    static TopicDescription topic(Admin admin, String name) {
        try {
            return Objects.requireNonNull(
                    await(admin.describeTopics(List.of(name)).allTopicNames()).get(name));
        } catch (UnknownTopicOrPartitionException e) {
            throw new CommandFailure(Kind.NOT_FOUND, "There is no topic " + name + ".", "See: klamm topics list");
        }
    }

    /** Sorted by name. */
    static Collection<TopicDescription> topics(Admin admin, boolean withInternal) {
        Collection<String> names = await(admin.listTopics(new ListTopicsOptions().listInternal(withInternal))
                .names());
        return new TreeMap<>(await(admin.describeTopics(names).allTopicNames())).values();
    }

    /** The topics of these partitions, without those that are gone or hidden. */
    static Collection<TopicDescription> topicsOf(Admin admin, Collection<TopicPartition> partitions) {
        Set<String> names = partitions.stream().map(TopicPartition::topic).collect(toCollection(TreeSet::new));
        names.retainAll(await(
                admin.listTopics(new ListTopicsOptions().listInternal(true)).names()));
        return await(admin.describeTopics(names).allTopicNames()).values();
    }

    static List<TopicPartition> partitionsOf(Collection<TopicDescription> topics) {
        return topics.stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(each -> new TopicPartition(topic.name(), each.partition())))
                .toList();
    }

    /** The partitions that were asked for, or all if none was. */
    static List<TopicPartition> partitions(Admin admin, String topic, @Nullable List<Integer> wanted) {
        List<Integer> all = topic(admin, topic).partitions().stream()
                .map(TopicPartitionInfo::partition)
                .toList();
        List<Integer> indexes = wanted == null ? all : wanted;
        for (int index : indexes) {
            if (index < 0 || index >= all.size()) {
                throw new CommandFailure(
                        Kind.NOT_FOUND,
                        "Topic " + topic + " has no partition " + index + ".",
                        "It has 0 to " + (all.size() - 1) + ".");
            }
        }
        return indexes.stream()
                .distinct()
                .sorted()
                .map(index -> new TopicPartition(topic, index))
                .toList();
    }

    /** The partitions that have a leader. ListOffsets for any other would be retried until the timeout. */
    static List<TopicPartition> online(TopicDescription topic) {
        return topic.partitions().stream()
                .filter(partition -> leader(partition) != null)
                .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                .toList();
    }

    static @Nullable Integer leader(TopicPartitionInfo partition) {
        return partition.leader() == null || partition.leader().id() < 0
                ? null
                : partition.leader().id();
    }

    static Map<TopicPartition, Long> offsets(Admin admin, Collection<TopicPartition> partitions, OffsetSpec spec) {
        return offsets(admin, partitions, spec, IsolationLevel.READ_UNCOMMITTED);
    }

    static Map<TopicPartition, Long> stableOffsets(Admin admin, Collection<TopicPartition> partitions) {
        return offsets(admin, partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    }

    private static Map<TopicPartition, Long> offsets(
            Admin admin, Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
        Map<TopicPartition, Long> offsets = new TreeMap<>(PartitionLists.BY_NAME);
        await(admin.listOffsets(
                                partitions.stream().collect(toMap(id -> id, id -> spec)),
                                new ListOffsetsOptions(isolation))
                        .all())
                .forEach((id, found) -> offsets.put(id, found.offset()));
        return offsets;
    }

    static Map<TopicPartition, OffsetRange> ranges(Admin admin, Collection<TopicPartition> partitions) {
        Map<TopicPartition, Long> starts = offsets(admin, partitions, OffsetSpec.earliest());
        Map<TopicPartition, OffsetRange> ranges = new TreeMap<>(PartitionLists.BY_NAME);
        offsets(admin, partitions, OffsetSpec.latest())
                .forEach((id, end) -> ranges.put(id, new OffsetRange(Objects.requireNonNull(starts.get(id)), end)));
        return ranges;
    }

    static Map<TopicPartition, Long> offsets(
            Admin admin, Collection<TopicPartition> partitions, OffsetPosition position) {
        Map<TopicPartition, OffsetRange> ranges = ranges(admin, partitions);
        Map<TopicPartition, Long> byTime = position.anchor() == OffsetPosition.Anchor.TIME
                ? offsets(admin, partitions, OffsetSpec.forTimestamp(position.value()))
                : Map.of();
        Map<TopicPartition, Long> offsets = new TreeMap<>(PartitionLists.BY_NAME);
        ranges.forEach((id, range) -> offsets.put(id, position.resolve(range, byTime.getOrDefault(id, -1L))));
        return offsets;
    }

    /** The ids of the live brokers, sorted. */
    static List<Integer> brokers(Admin admin) {
        return ids(await(admin.describeCluster().nodes())).stream().sorted().toList();
    }

    static int broker(Admin admin, int id) {
        List<Integer> up = brokers(admin);
        if (!up.contains(id)) {
            throw new CommandFailure(Kind.NOT_FOUND, "No broker " + id + " is up.", "Those that are up: " + up + ".");
        }
        return id;
    }

    static List<Integer> ids(Collection<Node> nodes) {
        return nodes.stream().map(Node::id).toList();
    }
}
