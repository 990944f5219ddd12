package dev.klamm.ops.plan;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.NoReassignmentInProgressException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Reads and changes where replicas lie, with Kafka's admin client, whose timeouts bound each call. The caller closes it. */
public record KafkaClusterAdmin(Admin admin) {
    /** Waits for the future, and throws its failure unwrapped. */
    public static <T> T await(KafkaFuture<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** It knows of no cordons. */
    public ClusterLayout layout() {
        List<ClusterLayout.Broker> brokers = await(admin.describeCluster().nodes()).stream()
                .map(node -> new ClusterLayout.Broker(node.id(), node.rack()))
                .sorted(comparingInt(ClusterLayout.Broker::id))
                .toList();
        Map<TopicPartition, PartitionReassignment> moves =
                await(admin.listPartitionReassignments().reassignments());
        Map<TopicPartition, Map<Integer, Long>> sizes = sizes(brokers);
        List<ClusterLayout.Partition> partitions = new ArrayList<>();
        for (TopicDescription topic : topics()) {
            for (TopicPartitionInfo info : topic.partitions()) {
                var id = new TopicPartition(topic.name(), info.partition());
                int leader = info.leader() == null ? -1 : info.leader().id();
                Map<Integer, Long> bytes = sizes.getOrDefault(id, Map.of());
                partitions.add(ClusterLayout.Partition.of(
                        id, ids(info.replicas()), leader, ids(info.isr()), moves.get(id), bytes));
            }
        }
        return new ClusterLayout(brokers, partitions);
    }

    public void reassign(Map<TopicPartition, List<Integer>> targets) {
        Map<TopicPartition, Optional<NewPartitionReassignment>> request = new HashMap<>();
        targets.forEach((id, replicas) -> request.put(id, Optional.of(new NewPartitionReassignment(replicas))));
        await(admin.alterPartitionReassignments(request).all());
    }

    /** Takes back every move that is under way. */
    public void cancelAll() {
        Map<TopicPartition, Optional<NewPartitionReassignment>> request = new HashMap<>();
        await(admin.listPartitionReassignments().reassignments())
                .keySet()
                .forEach(id -> request.put(id, Optional.empty()));
        if (request.isEmpty()) {
            return;
        }
        for (KafkaFuture<Void> future :
                admin.alterPartitionReassignments(request).values().values()) {
            try {
                await(future);
            } catch (NoReassignmentInProgressException | UnknownTopicOrPartitionException alreadyOver) {
                // Nothing is left to cancel.
            }
        }
    }

    private List<TopicDescription> topics() {
        Set<String> names = await(
                admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
        return new TreeMap<>(admin.describeTopics(names).topicNameValues())
                .values().stream()
                        .flatMap(future -> unlessDeleted(future).stream())
                        .toList();
    }

    private Map<TopicPartition, Map<Integer, Long>> sizes(List<ClusterLayout.Broker> brokers) {
        Map<TopicPartition, Map<Integer, Long>> sizes = new HashMap<>();
        List<Integer> ids = brokers.stream().map(ClusterLayout.Broker::id).toList();
        await(admin.describeLogDirs(ids).allDescriptions()).forEach((broker, directories) -> {
            for (LogDirDescription directory : directories.values()) {
                directory.replicaInfos().forEach((id, replica) -> {
                    if (!replica.isFuture()) {
                        sizes.computeIfAbsent(id, absent -> new HashMap<>()).put(broker, replica.size());
                    }
                });
            }
        });
        return sizes;
    }

    private static List<Integer> ids(List<Node> nodes) {
        return nodes.stream().map(Node::id).toList();
    }

    private static <T> Optional<T> unlessDeleted(KafkaFuture<T> future) {
        try {
            return Optional.ofNullable(await(future));
        } catch (UnknownTopicOrPartitionException deleted) {
            return Optional.empty();
        }
    }
}
