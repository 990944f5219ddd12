package dev.klamm.simulation;

import static dev.klamm.metadata.PartitionInfo.NO_LEADER;

import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** The healthy state that a cluster must reach once all its brokers are up and the faults have stopped. */
final class RecoveryCheck {
    private RecoveryCheck() {}

    /** Empty for a healthy cluster. */
    static Optional<String> problemOf(SimulatedCluster cluster) {
        for (String pending : List.of(ZnodePaths.DELETE_TOPICS, ZnodePaths.UNTRUSTED)) {
            if (!cluster.zooKeeper.children(pending).isEmpty()) {
                return Optional.of(pending + " still has " + cluster.zooKeeper.children(pending));
            }
        }
        if (cluster.has(ZnodePaths.REASSIGN_PARTITIONS)) {
            return Optional.of("a plan is still under way");
        }
        Map<TopicPartition, List<Integer>> assignment = cluster.assignment();
        Stream<String> ofBrokers =
                cluster.brokers().stream().flatMap(broker -> problemOf(cluster, broker, assignment).stream());
        Stream<String> ofPartitions = assignment.entrySet().stream()
                .flatMap(entry -> problemOf(cluster, entry.getKey(), entry.getValue()).stream());
        return Stream.concat(ofBrokers, ofPartitions).findFirst();
    }

    private static Optional<String> problemOf(
            SimulatedCluster cluster, SimulatedBroker broker, Map<TopicPartition, List<Integer>> assignment) {
        ClusterImage image = broker.image();
        if (image.controllerId() != cluster.controllerId() || image.controllerEpoch() != cluster.controllerEpoch()) {
            return Optional.of("broker " + broker.id + " does not know the controller");
        }
        if (image.brokers().size() != cluster.brokers().size()) {
            return Optional.of("broker " + broker.id + " does not know all brokers");
        }
        if (image.topics().stream().anyMatch(topic -> !cluster.has(ZnodePaths.topic(topic.name())))) {
            return Optional.of("broker " + broker.id + " lists a deleted topic");
        }
        return broker.disk.existing().stream()
                .filter(log ->
                        !assignment.getOrDefault(log.partition(), List.of()).contains(broker.id))
                .findFirst()
                .map(log -> "broker " + broker.id + " has kept a log of " + log.partition());
    }

    private static Optional<String> problemOf(SimulatedCluster cluster, TopicPartition name, List<Integer> replicas) {
        if (cluster.replicas(name).isMoving()) {
            return Optional.of(name + " is still moving: " + cluster.replicas(name));
        }
        PartitionStateZnode state = cluster.findState(name).orElse(null);
        if (state == null || state.leader() == NO_LEADER || !state.isr().containsAll(replicas)) {
            return Optional.of(name + " is not fully in sync: " + state);
        }
        var expected = new PartitionInfo(
                name.partition(), state.leader(), state.leaderEpoch(), replicas, state.isr(), List.of());
        FakeLog leaders = cluster.broker(state.leader()).disk.log(name);
        for (SimulatedBroker broker : cluster.brokers()) {
            PartitionInfo known = broker.image().partition(name.topic(), name.partition());
            if (!expected.equals(known)) {
                return Optional.of("broker " + broker.id + " knows " + name + " as " + known + ", not " + expected);
            }
            FakeLog log = broker.disk.log(name);
            if (replicas.contains(broker.id)
                    && (log == null || leaders == null || log.endOffset() != leaders.endOffset())) {
                return Optional.of(
                        "the log of " + name + " on broker " + broker.id + " is not level with its leader's");
            }
        }
        return Optional.empty();
    }
}
