package dev.klamm.group.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.group.assignor.AssignableTopics;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.CopartitionGroup;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.junit.jupiter.api.Test;

class TopologyLayoutTest {
    @Test
    void aLongChainOfRepartitionTopicsIsResolvedWithoutRecursion() {
        List<Subtopology> chain =
                new ArrayList<>(List.of(reading("first", "in").setRepartitionSinkTopics(List.of("r0"))));
        for (int i = 0; i < 3000; i++) {
            chain.add(reading("s" + i)
                    .setRepartitionSourceTopics(List.of(internal("r" + i)))
                    .setRepartitionSinkTopics(List.of("r" + (i + 1), "r0")));
        }
        var topology = new Topology().setSubtopologies(chain);

        assertThat(TopologyCheck.faultOf(topology)).isNull();
        assertThat(layoutOf(topology, Map.of("in", 3)).missingInternalTopics())
                .hasSize(3000)
                .allMatch(topic -> topic.partitions() == 3);
    }

    @Test
    void aTopologyThatIsTooLargeOrHasTooManyPartitionsIsRefused() {
        List<Subtopology> many =
                IntStream.range(0, 6000).mapToObj(i -> reading("s" + i, "in")).toList();

        assertThat(TopologyCheck.faultOf(new Topology().setSubtopologies(many))).contains("too large");
        TopologyLayout wide = layoutOf(new Topology().setSubtopologies(many.subList(0, 3)), Map.of("in", 25_000));
        assertThat(wide.obstacle().detail()).contains("75000 partitions");
        assertThat(wide.tasks()).isEmpty();
    }

    @Test
    void theOrderOfATopologysListsDoesNotMatterAndItIsStoredWhole() {
        StreamsTopology one = StreamsTopology.of(joining(List.of("a", "b", "c"), 0, 1));
        StreamsTopology other = StreamsTopology.of(joining(List.of("c", "b", "a"), 2, 1));

        assertThat(StreamsTopology.fromStored(ByteBuffer.wrap(one.toStored()))).isEqualTo(other);
        assertThat(StreamsTopology.of(joining(List.of("c", "b", "a"), 0, 1))).isNotEqualTo(one);
    }

    @Test
    void aNarrowTopicHasNoPartitionForTheLastTasks() {
        TopologyLayout layout = layoutOf(joining(List.of("a", "b", "c"), 0, 1), Map.of("a", 1, "b", 1, "c", 3));

        assertThat(layout.inputsOf(Set.copyOf(layout.tasks())))
                .isEqualTo(Map.of("a", List.of(0), "b", List.of(0), "c", List.of(0, 1, 2)));
    }

    @Test
    void aSourceMayGrowBeforeARepartitionTopicButNotUnderAStore() {
        Subtopology first = reading("0", "in").setRepartitionSinkTopics(List.of("keyed"));
        Subtopology second = reading("1")
                .setRepartitionSourceTopics(List.of(internal("keyed")))
                .setStateChangelogTopics(List.of(internal("counts")));
        var topology = new Topology().setSubtopologies(List.of(first, second));
        Map<String, Integer> grown = Map.of("in", 4, "keyed", 2, "counts", 2, "store", 2);

        assertThat(layoutOf(topology, grown).tasks()).hasSize(4 + 2);
        first.setStateChangelogTopics(List.of(internal("store")));
        assertThat(layoutOf(topology, grown).obstacle().status()).isEqualTo(GroupStatus.INCORRECTLY_PARTITIONED_TOPICS);
    }

    private static Topology joining(List<String> topics, int left, int right) {
        return new Topology()
                .setSubtopologies(List.of(reading("0")
                        .setSourceTopics(topics)
                        .setCopartitionGroups(List.of(
                                new CopartitionGroup().setSourceTopics(List.of((short) left, (short) right))))));
    }

    private static Subtopology reading(String id, String... topics) {
        return new Subtopology().setSubtopologyId(id).setSourceTopics(List.of(topics));
    }

    private static TopicInfo internal(String name) {
        return new TopicInfo().setName(name);
    }

    private static TopologyLayout layoutOf(Topology topology, Map<String, Integer> topics) {
        return new TopologyLayout(
                StreamsTopology.of(topology),
                new AssignableTopics(topics.entrySet().stream()
                        .map(topic -> new AssignableTopics.Topic(topic.getKey(), Uuid.randomUuid(), topic.getValue()))
                        .toList()));
    }
}
