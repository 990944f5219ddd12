package dev.klamm.group.assignor;

import dev.klamm.group.assignor.Assignor.Subscriber;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The racks of the subscribed partitions for one assignment, each looked up once, as far as a subscriber is in them. */
final class SubscriberRacks implements PartitionRacks {
    private final Map<PartitionId, Set<String>> byPartition = new HashMap<>();
    private final Set<String> shared = new HashSet<>();

    SubscriberRacks(List<Subscriber> subscribers, Map<Uuid, Integer> partitionCounts, PartitionRacks racks) {
        Set<String> named = subscribers.stream()
                .map(Subscriber::rack)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        if (!named.isEmpty()) {
            partitionCounts.forEach((topic, count) -> {
                for (int index = 0; index < count; index++) {
                    var partition = new PartitionId(topic, index);
                    Set<String> local = new TreeSet<>(racks.racksOf(partition));
                    local.retainAll(named);
                    byPartition.put(partition, local);
                    shared.addAll(local);
                }
            });
        }
    }

    /** Whether no subscriber is in a rack with any partition. */
    boolean isEmpty() {
        return shared.isEmpty();
    }

    /** Null also where the subscriber's rack holds none of the partitions. */
    @Nullable
    String rackOf(Subscriber subscriber) {
        return shared.contains(subscriber.rack()) ? subscriber.rack() : null;
    }

    @Override
    public Set<String> racksOf(PartitionId partition) {
        return byPartition.getOrDefault(partition, Set.of());
    }
}
