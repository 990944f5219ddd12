package dev.klamm.dashboard.plans;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.PlacementClient;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.ops.plan.ClusterLayout;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.TopicPartition;

/** Finds where replicas lie, from this broker's metadata, the controller's moves and each broker's sizes. */
record LayoutReader(ClusterClient client, PlacementClient placement) {
    /** What was read. Joining it costs time for each replica, so {@link #layout} does not belong on the event loop. */
    record Answers(
            ClusterImage image,
            Map<TopicPartition, PartitionReassignment> moves,
            Map<Integer, List<PlacementClient.StoredReplica>> replicas) {
        ClusterLayout layout() {
            Map<TopicPartition, Map<Integer, Long>> sizes = new HashMap<>();
            replicas.forEach((broker, stored) -> stored.stream()
                    .filter(replica -> !replica.future())
                    .forEach(replica -> sizes.computeIfAbsent(
                                    new TopicPartition(replica.topic(), replica.partition()), id -> new HashMap<>())
                            .put(broker, replica.sizeBytes())));
            List<ClusterLayout.Partition> partitions = new ArrayList<>();
            for (TopicInfo topic : image.topics().stream()
                    .sorted(Comparator.comparing(TopicInfo::name))
                    .toList()) {
                for (PartitionInfo info : topic.partitions().values()) {
                    var id = new TopicPartition(topic.name(), info.index());
                    Map<Integer, Long> bytes = sizes.getOrDefault(id, Map.of());
                    partitions.add(ClusterLayout.Partition.of(
                            id, info.replicas(), info.leader(), info.isr(), moves.get(id), bytes));
                }
            }
            return new ClusterLayout(
                    image.brokers().stream()
                            .map(broker -> new ClusterLayout.Broker(broker.id(), broker.rack()))
                            .toList(),
                    partitions);
        }
    }

    Future<Answers> read() {
        return placement.moves().compose(this::withSizes);
    }

    /** Empty, without asking any broker for sizes, if no replica is being moved. */
    Future<Optional<Answers>> readIfMoving() {
        return placement
                .moves()
                .compose(moves -> moves.isEmpty()
                        ? Future.succeededFuture(Optional.empty())
                        : withSizes(moves).map(Optional::of));
    }

    private Future<Answers> withSizes(Map<TopicPartition, PartitionReassignment> moves) {
        ClusterImage image = client.image();
        Map<Integer, List<PlacementClient.StoredReplica>> replicas = new HashMap<>();
        return Future.all(image.brokers().stream()
                        .map(broker ->
                                placement.replicasOn(broker.id()).map(stored -> replicas.put(broker.id(), stored)))
                        .toList())
                .map(all -> new Answers(image, moves, replicas));
    }
}
