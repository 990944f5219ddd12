package dev.klamm.group.streams;

import dev.klamm.coordinator.CoordinatorRecord;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.CopartitionGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.jspecify.annotations.Nullable;

/** Finds what makes a topology invalid, whatever topics the cluster has. */
final class TopologyCheck {
    /** About 2,000 internal topics with their settings. It also keeps every index within the protocol's 16 bits. */
    static final long MAX_HEAP_BYTES = 2 << 20;

    private static final int ENTRY_BYTES = 64;
    private static final int MAX_ID_CHARS = 255;

    private TopologyCheck() {}

    /** The message for STREAMS_INVALID_TOPOLOGY, or null. */
    static @Nullable String faultOf(Topology topology) {
        if (heapBytesOf(topology) > MAX_HEAP_BYTES) {
            return "The topology is too large. Split the application, or use group.protocol=classic.";
        }
        for (String topic : StreamsTopology.topicsOf(topology).toList()) {
            if (!Topic.isValid(topic)) {
                return "The topology has a topic with an invalid name: "
                        + topic.substring(0, Math.min(topic.length(), MAX_ID_CHARS));
            } else if (Topic.isInternal(topic)) {
                return "A topology must not use " + topic + ", which belongs to the brokers.";
            }
        }
        Set<String> ids = new HashSet<>();
        for (Subtopology subtopology : topology.subtopologies()) {
            String id = subtopology.subtopologyId();
            if (id.length() > MAX_ID_CHARS || !ids.add(id)) {
                return "Each subtopology needs an id of its own, of up to " + MAX_ID_CHARS + " characters.";
            }
            String fault = faultOf(subtopology);
            if (fault != null) {
                return "Subtopology " + id + " " + fault;
            }
        }
        Set<String> sized = RepartitionCounts.of(topology, source -> 1).keySet();
        return topology.subtopologies().stream()
                .flatMap(subtopology -> subtopology.repartitionSourceTopics().stream())
                .filter(topic -> !sized.contains(topic.name()))
                .map(topic -> "No records from a source topic reach " + topic.name()
                        + ", so its number of partitions is unknown.")
                .findFirst()
                .orElse(null);
    }

    /** An estimate. */
    static long heapBytesOf(Topology topology) {
        long bytes = StreamsTopology.topicsOf(topology)
                .mapToLong(TopologyCheck::bytesOf)
                .sum();
        for (Subtopology subtopology : topology.subtopologies()) {
            bytes += 4 * ENTRY_BYTES + bytesOf(subtopology.subtopologyId());
            bytes += StreamsTopology.internalTopicsOf(subtopology)
                    .flatMap(topic -> topic.topicConfigs().stream())
                    .mapToLong(config -> bytesOf(config.key()) + bytesOf(config.value()))
                    .sum();
            for (CopartitionGroup group : subtopology.copartitionGroups()) {
                bytes += ENTRY_BYTES
                        * (2L
                                + group.sourceTopics().size()
                                + group.repartitionSourceTopics().size());
            }
        }
        return bytes;
    }

    private static @Nullable String faultOf(Subtopology subtopology) {
        if (StreamsTopology.inputsOf(subtopology).findAny().isEmpty()) {
            return "reads no topic.";
        } else if (subtopology.stateChangelogTopics().stream().anyMatch(topic -> topic.partitions() != 0)) {
            return "sets the partitions of a changelog topic, which follow from its tasks.";
        } else if (subtopology.repartitionSourceTopics().stream()
                .mapToInt(TopicInfo::partitions)
                .anyMatch(count -> count < 0)) {
            return "asks for a negative number of partitions.";
        } else if (!StreamsTopology.internalTopicsOf(subtopology)
                .flatMap(topic -> topic.topicConfigs().stream())
                .allMatch(config -> CoordinatorRecord.fits(config.key()) && CoordinatorRecord.fits(config.value()))) {
            return "has a topic setting that is too long to store.";
        }
        boolean indexesFit = subtopology.copartitionGroups().stream()
                .allMatch(group -> group.sourceTopicRegex().isEmpty()
                        && areIndexesOf(subtopology.sourceTopics(), group.sourceTopics())
                        && areIndexesOf(subtopology.repartitionSourceTopics(), group.repartitionSourceTopics()));
        return indexesFit ? null : "copartitions a topic that it does not read.";
    }

    private static boolean areIndexesOf(List<?> topics, List<Short> indexes) {
        return indexes.stream().allMatch(index -> index >= 0 && index < topics.size());
    }

    private static long bytesOf(String text) {
        return ENTRY_BYTES + (long) Character.BYTES * text.length();
    }
}
