package dev.klamm.group.assignor;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/** Gives each partition of every subscribed topic to exactly one of its subscribers. */
public interface Assignor {
    /** {@code previous} is the last share, which may name partitions that are gone or no longer wanted. */
    record Subscriber(Set<Uuid> topics, Set<PartitionId> previous) {}

    /** Knows an assignor by the name that clients use, or by the class name that Kafka's settings use. */
    static Assignor named(String name) {
        return name.equals("range") || name.endsWith(".RangeAssignor") ? new RangeAssignor() : new UniformAssignor();
    }

    String name();

    /** The share of each subscriber, in their order. Every subscribed topic has an entry in {@code partitionCounts}. */
    List<Set<PartitionId>> assign(List<Subscriber> subscribers, Map<Uuid, Integer> partitionCounts);
}
