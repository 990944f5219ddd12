package dev.klamm.group.assignor;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Gives each partition of every subscribed topic to exactly one of its subscribers. */
public interface Assignor {
    /** {@code previous} is the last assignment, which may name deleted or unsubscribed partitions. */
    record Subscriber(
            Set<Uuid> topics,
            Set<PartitionId> previous,
            @Nullable String rack) {}

    /** By its name or Kafka's class name, which must be one that {@code group.consumer.assignors} allows. */
    static Assignor named(String name) {
        return name.equals("range") || name.endsWith(".RangeAssignor") ? new RangeAssignor() : new UniformAssignor();
    }

    String name();

    /**
     * Each subscriber's assignment, in their order. {@code partitionCounts} must have every subscribed topic. Racks
     * decide only among assignments that are equally balanced, and move equally few partitions.
     */
    List<Set<PartitionId>> assign(
            List<Subscriber> subscribers, Map<Uuid, Integer> partitionCounts, PartitionRacks racks);
}
