package dev.klamm.group.streams;

import static java.util.Comparator.comparing;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.CopartitionGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.KeyValue;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;
import org.jspecify.annotations.Nullable;

/**
 * An application's subtopologies and their topics. Every list is sorted, so that two instances of one application give
 * equal topologies. Nothing in {@code data} may be modified.
 */
public record StreamsTopology(Topology data) {
    static final StreamsTopology NONE = new StreamsTopology(new Topology().setEpoch(Integer.MIN_VALUE));

    /** A sorted copy of what has passed {@link TopologyCheck#faultOf}. */
    static StreamsTopology of(Topology sent) {
        return new StreamsTopology(new Topology()
                .setEpoch(sent.epoch())
                .setSubtopologies(sent.subtopologies().stream()
                        .map(StreamsTopology::sorted)
                        .sorted(comparing(Subtopology::subtopologyId))
                        .toList()));
    }

    /** Kafka's StreamsGroupTopologyValue has the layout of the request's field. */
    static StreamsTopology fromStored(ByteBuffer value) {
        short version = value.getShort();
        return new StreamsTopology(new Topology(new ByteBufferAccessor(value), version));
    }

    byte[] toStored() {
        return MessageUtil.toVersionPrefixedBytes((short) 0, data);
    }

    int epoch() {
        return data.epoch();
    }

    List<Subtopology> subtopologies() {
        return data.subtopologies();
    }

    @Nullable
    Subtopology find(String id) {
        int index = Collections.binarySearch(
                subtopologies(), new Subtopology().setSubtopologyId(id), comparing(Subtopology::subtopologyId));
        return index < 0 ? null : subtopologies().get(index);
    }

    /** Every topic that the topology names, some more than once. */
    public static Stream<String> topicsOf(Topology topology) {
        return topology.subtopologies().stream()
                .flatMap(each -> Stream.of(
                                each.sourceTopics().stream(),
                                each.repartitionSinkTopics().stream(),
                                internalTopicsOf(each).map(TopicInfo::name))
                        .flatMap(names -> names));
    }

    /** The topics that its tasks consume, and commit offsets for. */
    static Stream<String> inputsOf(Subtopology subtopology) {
        return Stream.concat(
                subtopology.sourceTopics().stream(),
                subtopology.repartitionSourceTopics().stream().map(TopicInfo::name));
    }

    static Stream<TopicInfo> internalTopicsOf(Subtopology subtopology) {
        return Stream.concat(
                subtopology.repartitionSourceTopics().stream(), subtopology.stateChangelogTopics().stream());
    }

    private static Subtopology sorted(Subtopology sent) {
        List<String> sources = sent.sourceTopics().stream().sorted().toList();
        List<String> sentRepartitions =
                sent.repartitionSourceTopics().stream().map(TopicInfo::name).toList();
        List<String> repartitions = sentRepartitions.stream().sorted().toList();
        return new Subtopology()
                .setSubtopologyId(sent.subtopologyId())
                .setSourceTopics(sources)
                .setRepartitionSinkTopics(
                        sent.repartitionSinkTopics().stream().sorted().toList())
                .setRepartitionSourceTopics(sorted(sent.repartitionSourceTopics()))
                .setStateChangelogTopics(sorted(sent.stateChangelogTopics()))
                .setCopartitionGroups(sent.copartitionGroups().stream()
                        .map(group -> new CopartitionGroup()
                                .setSourceTopics(reindexed(group.sourceTopics(), sent.sourceTopics(), sources))
                                .setRepartitionSourceTopics(
                                        reindexed(group.repartitionSourceTopics(), sentRepartitions, repartitions)))
                        .sorted(comparing(CopartitionGroup::toString))
                        .toList());
    }

    private static List<TopicInfo> sorted(List<TopicInfo> topics) {
        return topics.stream()
                .map(topic -> new TopicInfo()
                        .setName(topic.name())
                        .setPartitions(topic.partitions())
                        .setReplicationFactor(topic.replicationFactor())
                        .setTopicConfigs(topic.topicConfigs().stream()
                                .map(config ->
                                        new KeyValue().setKey(config.key()).setValue(config.value()))
                                .sorted(comparing(KeyValue::key))
                                .toList()))
                .sorted(comparing(TopicInfo::name))
                .toList();
    }

    private static List<Short> reindexed(List<Short> indexes, List<String> before, List<String> after) {
        return indexes.stream()
                .map(index -> (short) Collections.binarySearch(after, before.get(index)))
                .sorted()
                .toList();
    }
}
