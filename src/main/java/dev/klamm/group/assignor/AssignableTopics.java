package dev.klamm.group.assignor;

import dev.klamm.metadata.ClusterImage;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The names, ids and partition counts of the cluster's topics, which are immutable, and the present racks of their
 * replicas. A change of racks is no reason to rebalance, since no assignor moves a partition only for its rack.
 */
public final class AssignableTopics implements PartitionRacks {
    public record Topic(String name, Uuid id, int partitionCount) {}

    private final Map<String, Topic> byName = new HashMap<>();
    private final Map<Uuid, Topic> byId = new HashMap<>();
    private final PartitionRacks racks;

    public AssignableTopics(Collection<Topic> topics) {
        this(topics, PartitionRacks.NONE);
    }

    public AssignableTopics(Collection<Topic> topics, PartitionRacks racks) {
        this.racks = racks;
        for (Topic topic : topics) {
            byName.put(topic.name(), topic);
            byId.put(topic.id(), topic);
        }
    }

    /**
     * For one thread. Gives the same object until a topic is created, deleted or gains partitions, so that the far more
     * frequent leader changes cost the groups nothing.
     */
    public static Supplier<AssignableTopics> following(Supplier<ClusterImage> images) {
        return new Supplier<>() {
            private final ReplicaRacks racks = new ReplicaRacks();
            private ClusterImage seen = ClusterImage.EMPTY;
            private AssignableTopics topics = new AssignableTopics(List.of());

            @Override
            public AssignableTopics get() {
                ClusterImage image = images.get();
                if (!image.equals(seen)) {
                    seen = image;
                    racks.onImage(image);
                    var next = new AssignableTopics(topicsIn(image), racks);
                    topics = next.byName.equals(topics.byName) ? topics : next;
                }
                return topics;
            }
        };
    }

    @Override
    public Set<String> racksOf(PartitionId partition) {
        return racks.racksOf(partition);
    }

    /** Leaves out the partitions of unknown topics. */
    public Set<PartitionId> idsOf(Collection<TopicPartition> partitions) {
        Set<PartitionId> ids = new HashSet<>();
        for (TopicPartition partition : partitions) {
            Topic topic = byName.get(partition.topic());
            if (topic != null) {
                ids.add(new PartitionId(topic.id(), partition.partition()));
            }
        }
        return ids;
    }

    /** Each known topic, with the indexes of its partitions in order. */
    public Map<Topic, List<Integer>> byTopic(Collection<PartitionId> partitions) {
        Map<Topic, List<Integer>> known = new HashMap<>();
        PartitionId.byTopicId(partitions).forEach((id, indexes) -> {
            Topic topic = byId.get(id);
            if (topic != null) {
                known.put(topic, indexes);
            }
        });
        return known;
    }

    /** Null for an unknown topic. */
    public @Nullable Uuid idOf(String name) {
        Topic topic = byName.get(name);
        return topic == null ? null : topic.id();
    }

    public @Nullable Topic named(String name) {
        return byName.get(name);
    }

    public Set<String> names() {
        return byName.keySet();
    }

    private static List<Topic> topicsIn(ClusterImage image) {
        return image.topics().stream()
                .filter(topic -> !topic.id().equals(Uuid.ZERO_UUID))
                .map(topic ->
                        new Topic(topic.name(), topic.id(), topic.partitions().lastKey() + 1))
                .toList();
    }
}
