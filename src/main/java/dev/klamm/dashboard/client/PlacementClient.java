package dev.klamm.dashboard.client;

import dev.klamm.http.HttpError;
import dev.klamm.ops.PartitionLists;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignablePartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignableTopic;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData.AlterReplicaLogDir;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData.AlterReplicaLogDirTopic;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.protocol.Errors;

/** Where replicas and leaders are, and the requests that move them. */
public record PlacementClient(ClusterClient client) {
    private static final int REASSIGN_VERSION = 0;
    private static final int ELECT_VERSION = 2;
    private static final int DESCRIBE_DIRS_VERSION = 4;
    private static final int ALTER_DIRS_VERSION = 2;

    public record StoredReplica(
            String topic, int partition, String directory, long sizeBytes, boolean future, long offsetLag) {}

    public record Refused(TopicPartition partition, Errors error, String cause) {}

    public record Elected(int count, List<Refused> refused) {}

    public Future<Map<TopicPartition, PartitionReassignment>> moves() {
        var request = new ListPartitionReassignmentsRequestData().setTimeoutMs(ClusterClient.ACTION_TIMEOUT_MS);
        return client.sendRead(client.controller(), Apis.LIST_PARTITION_REASSIGNMENTS, REASSIGN_VERSION, request)
                .map(response -> {
                    KafkaErrors.check(response.errorCode(), response.errorMessage());
                    Map<TopicPartition, PartitionReassignment> moves = new HashMap<>();
                    for (var topic : response.topics()) {
                        for (var move : topic.partitions()) {
                            moves.put(
                                    new TopicPartition(topic.name(), move.partitionIndex()),
                                    new PartitionReassignment(
                                            move.replicas(), move.addingReplicas(), move.removingReplicas()));
                        }
                    }
                    return moves;
                });
    }

    /** Takes back the moves of those partitions that have one. */
    public Future<?> cancel(Collection<TopicPartition> partitions) {
        var request = new AlterPartitionReassignmentsRequestData()
                .setTimeoutMs(ClusterClient.ACTION_TIMEOUT_MS)
                .setTopics(PartitionLists.byTopic(
                        partitions,
                        id -> new ReassignablePartition()
                                .setPartitionIndex(id.partition())
                                .setReplicas(null),
                        (topic, entries) ->
                                new ReassignableTopic().setName(topic).setPartitions(entries)));
        return client.sendChange(client.controller(), Apis.ALTER_PARTITION_REASSIGNMENTS, REASSIGN_VERSION, request)
                .map(response -> {
                    KafkaErrors.check(response.errorCode(), response.errorMessage());
                    response.responses().stream()
                            .flatMap(topic -> topic.partitions().stream())
                            .filter(result -> result.errorCode() != Errors.NO_REASSIGNMENT_IN_PROGRESS.code())
                            .forEach(result -> KafkaErrors.checkUnlessGone(result.errorCode(), result.errorMessage()));
                    return response;
                });
    }

    /** A partition that needs no election is neither counted nor refused. */
    public Future<Elected> elect(ElectionType type, Collection<TopicPartition> partitions) {
        var request =
                new ElectLeadersRequestData().setElectionType(type.value).setTimeoutMs(ClusterClient.ACTION_TIMEOUT_MS);
        request.topicPartitions()
                .addAll(PartitionLists.byTopic(
                        partitions,
                        (topic, indexes) -> new ElectLeadersRequestData.TopicPartitions()
                                .setTopic(topic)
                                .setPartitions(indexes)));
        return client.sendChange(client.controller(), Apis.ELECT_LEADERS, ELECT_VERSION, request)
                .map(response -> {
                    KafkaErrors.check(response.errorCode());
                    int count = 0;
                    List<Refused> refused = new ArrayList<>();
                    for (var topic : response.replicaElectionResults()) {
                        for (var result : topic.partitionResult()) {
                            Errors error = Errors.forCode(result.errorCode());
                            if (error == Errors.NONE) {
                                count++;
                            } else if (error != Errors.ELECTION_NOT_NEEDED) {
                                refused.add(new Refused(
                                        new TopicPartition(topic.topic(), result.partitionId()),
                                        error,
                                        KafkaErrors.describe(error, result.errorMessage())));
                            }
                        }
                    }
                    return new Elected(count, refused);
                });
    }

    public Future<List<StoredReplica>> replicasOn(int brokerId) {
        var request = new DescribeLogDirsRequestData().setTopics(null);
        return client.sendRead(brokerId, Apis.DESCRIBE_LOG_DIRS, DESCRIBE_DIRS_VERSION, request)
                .map(response -> {
                    KafkaErrors.check(response.errorCode());
                    return response.results().stream()
                            .flatMap(directory -> directory.topics().stream()
                                    .flatMap(topic -> topic.partitions().stream()
                                            .map(replica -> new StoredReplica(
                                                    topic.name(),
                                                    replica.partitionIndex(),
                                                    directory.logDir(),
                                                    replica.partitionSize(),
                                                    replica.isFutureKey(),
                                                    replica.offsetLag()))))
                            .toList();
                });
    }

    public Future<?> moveToDirectory(int brokerId, TopicPartition partition, String directory) {
        var target = new AlterReplicaLogDir().setPath(directory);
        target.topics()
                .add(new AlterReplicaLogDirTopic()
                        .setName(partition.topic())
                        .setPartitions(List.of(partition.partition())));
        var request = new AlterReplicaLogDirsRequestData();
        request.dirs().add(target);
        return client.sendChange(brokerId, Apis.ALTER_REPLICA_LOG_DIRS, ALTER_DIRS_VERSION, request)
                .map(response -> {
                    response.results()
                            .forEach(topic -> topic.partitions()
                                    .forEach(result -> checkDirectoryMove(result.errorCode(), directory)));
                    return response;
                });
    }

    /** The response has no message, and Kafka's text for this code does not name the cause. */
    private static void checkDirectoryMove(short code, String directory) {
        if (code == Errors.INVALID_REPLICA_ASSIGNMENT.code()) {
            throw HttpError.Kind.CONFLICT.because(directory + " is cordoned.", "Choose another, or uncordon it.");
        }
        KafkaErrors.check(code);
    }
}
