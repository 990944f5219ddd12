package dev.klamm.group.streams;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.klamm.group.assignor.AssignableTopics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.CopartitionGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.jspecify.annotations.Nullable;

/** A topology against the topics that the cluster has: how many partitions and tasks there are, or why it cannot run. */
final class TopologyLayout {
    /** Over all subtopologies. It bounds the tasks, and so the assignor's work and the size of records and responses. */
    static final int MAX_INPUT_PARTITIONS = 50_000;

    record Obstacle(GroupStatus status, String detail) {}

    private final StreamsTopology topology;
    private final AssignableTopics topics;
    private final Map<String, Integer> partitions = new TreeMap<>();
    private final Map<String, Integer> taskCounts = new TreeMap<>();
    private final Map<String, TopicInfo> missing = new TreeMap<>();
    private final @Nullable Obstacle obstacle;

    TopologyLayout(StreamsTopology topology, AssignableTopics topics) {
        this.topology = topology;
        this.topics = topics;
        this.obstacle = resolve();
    }

    boolean isFor(AssignableTopics present) {
        return topics.equals(present);
    }

    /** Null if the tasks can run. */
    @Nullable
    Obstacle obstacle() {
        return obstacle;
    }

    /** The internal topics to create, each with its number of partitions. */
    List<TopicInfo> missingInternalTopics() {
        return obstacle != null && obstacle.status() == GroupStatus.MISSING_INTERNAL_TOPICS
                ? List.copyOf(missing.values())
                : List.of();
    }

    /** Zero while there is an obstacle, as is {@link #tasksOf}. */
    int partitionsOf(String topic) {
        return obstacle == null ? partitions.getOrDefault(topic, 0) : 0;
    }

    int tasksOf(String subtopology) {
        return obstacle == null ? taskCounts.getOrDefault(subtopology, 0) : 0;
    }

    /** In order. */
    List<TaskId> tasks() {
        return taskCounts.keySet().stream()
                .flatMap(id -> IntStream.range(0, tasksOf(id)).mapToObj(partition -> new TaskId(id, partition)))
                .toList();
    }

    /** Only a task with a changelog can have a standby. */
    boolean isStateful(TaskId task) {
        Subtopology subtopology = topology.find(task.subtopology());
        return subtopology != null && !subtopology.stateChangelogTopics().isEmpty();
    }

    /** The partitions that the tasks consume, by topic and in order. A narrow topic has none for the last tasks. */
    Map<String, List<Integer>> inputsOf(Set<TaskId> tasks) {
        Map<String, List<Integer>> inputs = new TreeMap<>();
        for (Map.Entry<String, List<Integer>> entry : TaskId.grouped(tasks, Map::entry)) {
            Stream.ofNullable(topology.find(entry.getKey()))
                    .flatMap(StreamsTopology::inputsOf)
                    .forEach(topic -> {
                        int count = partitionsOf(topic);
                        entry.getValue().stream()
                                .takeWhile(index -> index < count)
                                .forEach(index -> inputs.computeIfAbsent(topic, name -> new ArrayList<>())
                                        .add(index));
                    });
        }
        inputs.replaceAll(
                (topic, indexes) -> indexes.stream().distinct().sorted().toList());
        return inputs;
    }

    /** Changes with any number of partitions, and is the same on every broker. */
    long hash() {
        return obstacle != null
                ? 0
                : partitions.values().stream()
                        .mapToLong(count -> count)
                        .reduce(1, (hash, count) -> hash * 1_000_003 + count);
    }

    private @Nullable Obstacle resolve() {
        topology.subtopologies()
                .forEach(each -> each.sourceTopics().forEach(topic -> partitions.put(topic, existing(topic))));
        List<String> absent =
                partitions.keySet().stream().filter(topic -> wanted(topic) == 0).toList();
        if (!absent.isEmpty()) {
            return new Obstacle(
                    GroupStatus.MISSING_SOURCE_TOPICS, "Source topics are missing: " + GroupStatus.some(absent) + ".");
        }
        partitions.putAll(RepartitionCounts.of(topology.data(), this::existing));
        for (Subtopology subtopology : topology.subtopologies()) {
            // Any count works for an open repartition topic, so one that exists need not be as wide as its sources.
            subtopology.repartitionSourceTopics().stream()
                    .filter(topic -> topic.partitions() == 0 && existing(topic.name()) > 0)
                    .forEach(topic -> partitions.put(topic.name(), existing(topic.name())));
            subtopology.copartitionGroups().forEach(group -> copartition(subtopology, group));
        }
        long inputPartitions = topology.subtopologies().stream()
                .flatMap(StreamsTopology::inputsOf)
                .mapToLong(this::wanted)
                .sum();
        Optional<String> fault = inputPartitions > MAX_INPUT_PARTITIONS
                ? Optional.of(
                        "The topology reads %d partitions, and a Streams group can have %d. Use group.protocol=classic."
                                .formatted(inputPartitions, MAX_INPUT_PARTITIONS))
                : topology.subtopologies().stream()
                        .flatMap(each -> Stream.ofNullable(resolve(each)))
                        .findFirst();
        if (fault.isPresent()) {
            return new Obstacle(GroupStatus.INCORRECTLY_PARTITIONED_TOPICS, fault.get());
        }
        return missing.isEmpty()
                ? null
                : new Obstacle(
                        GroupStatus.MISSING_INTERNAL_TOPICS,
                        "Internal topics are missing: " + GroupStatus.some(missing.keySet()) + ".");
    }

    /** Gives the group's open repartition topics the count of its other topics, or if it has none, their largest. */
    private void copartition(Subtopology subtopology, CopartitionGroup group) {
        Set<String> open = group.repartitionSourceTopics().stream()
                .map(index -> subtopology.repartitionSourceTopics().get(index))
                .filter(topic -> topic.partitions() == 0)
                .map(TopicInfo::name)
                .collect(toSet());
        int count = topicsIn(subtopology, group)
                .filter(topic -> !open.contains(topic))
                .mapToInt(this::wanted)
                .findFirst()
                .orElseGet(() -> open.stream().mapToInt(this::wanted).max().orElse(0));
        open.forEach(topic -> partitions.put(topic, count));
    }

    /** Counts the tasks and notes the missing internal topics. Returns which topic has the wrong count, or null. */
    private @Nullable String resolve(Subtopology subtopology) {
        for (CopartitionGroup group : subtopology.copartitionGroups()) {
            if (topicsIn(subtopology, group).mapToInt(this::wanted).distinct().count() > 1) {
                return "Topics that are joined need the same number of partitions: "
                        + topicsIn(subtopology, group)
                                .map(topic -> topic + " has " + wanted(topic))
                                .collect(joining(", "))
                        + ".";
            }
        }
        int tasks = StreamsTopology.inputsOf(subtopology)
                .mapToInt(this::wanted)
                .max()
                .orElse(0);
        taskCounts.put(subtopology.subtopologyId(), tasks);
        // A table may have its source topic as its changelog.
        subtopology.stateChangelogTopics().forEach(topic -> partitions.putIfAbsent(topic.name(), tasks));
        for (TopicInfo topic : StreamsTopology.internalTopicsOf(subtopology).toList()) {
            String name = topic.name();
            if (existing(name) == 0) {
                missing.put(name, topic.duplicate().setPartitions(wanted(name)));
            } else if (existing(name) != wanted(name)) {
                return "The internal topic %s has %d partitions and needs %d. Reset the application, or give it another application.id."
                        .formatted(name, existing(name), wanted(name));
            }
        }
        return null;
    }

    private static Stream<String> topicsIn(Subtopology subtopology, CopartitionGroup group) {
        return Stream.concat(
                group.sourceTopics().stream()
                        .map(index -> subtopology.sourceTopics().get(index)),
                group.repartitionSourceTopics().stream()
                        .map(index ->
                                subtopology.repartitionSourceTopics().get(index).name()));
    }

    private int wanted(String topic) {
        return partitions.getOrDefault(topic, 0);
    }

    private int existing(String name) {
        AssignableTopics.Topic topic = topics.named(name);
        return topic == null ? 0 : topic.partitionCount();
    }
}
