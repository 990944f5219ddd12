package dev.klamm.api.access;

import static dev.klamm.api.access.Pieces.each;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ControlledShutdown;
import dev.klamm.protocol.LeaderAndIsr;
import dev.klamm.protocol.StopReplica;
import dev.klamm.protocol.UpdateMetadata;
import dev.klamm.security.acl.Rights;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.AllocateProducerIdsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignablePartitionResponse;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignableTopicResponse;
import org.apache.kafka.common.message.AlterPartitionResponseData;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData.AlterReplicaLogDirPartitionResult;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData.AlterReplicaLogDirTopicResult;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ElectLeadersResponseData.ReplicaElectionResult;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The requests between brokers, and those by which operators look after the cluster. */
final class ClusterGuards {
    private ClusterGuards() {}

    static void declare(Guards guards) {
        guards.open(Apis.API_VERSIONS);
        guards.add(
                Apis.DESCRIBE_CLUSTER,
                (request, visit) -> visit.pass(request)
                        .map(response -> request.includeClusterAuthorizedOperations() && response.errorCode() == 0
                                ? response.setClusterAuthorizedOperations(operationsOnCluster(visit.rights()))
                                : response));

        guards.onCluster(
                Apis.LEADER_AND_ISR,
                CLUSTER_ACTION,
                (request, error) -> new LeaderAndIsr.Response(error.code(), List.of()));
        guards.onCluster(
                Apis.STOP_REPLICA,
                CLUSTER_ACTION,
                (request, error) -> new StopReplica.Response(error.code(), List.of()));
        guards.onCluster(
                Apis.UPDATE_METADATA, CLUSTER_ACTION, (request, error) -> new UpdateMetadata.Response(error.code()));
        guards.onCluster(
                Apis.CONTROLLED_SHUTDOWN,
                CLUSTER_ACTION,
                (request, error) -> new ControlledShutdown.Response(error.code(), List.of()));
        guards.onCluster(
                Apis.ALTER_PARTITION,
                CLUSTER_ACTION,
                (request, error) -> new AlterPartitionResponseData().setErrorCode(error.code()));
        guards.onCluster(
                Apis.ALLOCATE_PRODUCER_IDS,
                CLUSTER_ACTION,
                (request, error) -> new AllocateProducerIdsResponseData().setErrorCode(error.code()));

        guards.add(Apis.ELECT_LEADERS, ClusterGuards::electLeaders);
        guards.onCluster(Apis.ALTER_PARTITION_REASSIGNMENTS, ALTER, ClusterGuards::refuseMoves);
        guards.add(
                Apis.LIST_PARTITION_REASSIGNMENTS,
                (request, visit) -> visit.mayOnCluster(DESCRIBE)
                        ? visit.pass(request)
                                .map(response -> response.setTopics(
                                        Pieces.only(response.topics(), topic -> visit.sees(TOPIC, topic.name()))))
                        : succeededFuture(new ListPartitionReassignmentsResponseData()
                                .setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code())
                                .setErrorMessage(CLUSTER_AUTHORIZATION_FAILED.message())));
        guards.onCluster(Apis.ALTER_REPLICA_LOG_DIRS, ALTER, ClusterGuards::refuseDirectories);
        guards.add(Apis.DESCRIBE_LOG_DIRS, ClusterGuards::describeLogDirs);
    }

    /** As in Kafka, one who may not describe the cluster is told of none. */
    static int operationsOnCluster(Rights rights) {
        return rights.allowOnCluster(DESCRIBE) ? rights.operationsOn(CLUSTER, Rights.CLUSTER_NAME) : 0;
    }

    private static Future<ElectLeadersResponseData> electLeaders(
            ElectLeadersRequestData request, Visit<ElectLeadersRequestData, ElectLeadersResponseData> visit) {
        if (visit.mayOnCluster(ALTER)) {
            return visit.pass(request)
                    .map(response -> request.topicPartitions() != null
                            ? response
                            : response.setReplicaElectionResults(Pieces.only(
                                    response.replicaElectionResults(), topic -> visit.sees(TOPIC, topic.topic()))));
        }
        short code = CLUSTER_AUTHORIZATION_FAILED.code();
        var response = new ElectLeadersResponseData().setErrorCode(visit.version() == 0 ? 0 : code);
        if (request.topicPartitions() != null) {
            response.setReplicaElectionResults(each(
                    request.topicPartitions(),
                    topic -> new ReplicaElectionResult()
                            .setTopic(topic.topic())
                            .setPartitionResult(each(
                                    topic.partitions(),
                                    index -> new ElectLeadersResponseData.PartitionResult()
                                            .setPartitionId(index)
                                            .setErrorCode(code)
                                            .setErrorMessage(null)))));
        }
        return succeededFuture(response);
    }

    private static AlterPartitionReassignmentsResponseData refuseMoves(
            AlterPartitionReassignmentsRequestData request, Errors error) {
        return new AlterPartitionReassignmentsResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(error.message())
                .setResponses(each(
                        request.topics(),
                        topic -> new ReassignableTopicResponse()
                                .setName(topic.name())
                                .setPartitions(each(
                                        topic.partitions(),
                                        partition -> new ReassignablePartitionResponse()
                                                .setPartitionIndex(partition.partitionIndex())
                                                .setErrorCode(error.code())
                                                .setErrorMessage(error.message())))));
    }

    private static AlterReplicaLogDirsResponseData refuseDirectories(
            AlterReplicaLogDirsRequestData request, Errors error) {
        return new AlterReplicaLogDirsResponseData()
                .setResults(request.dirs().stream()
                        .flatMap(directory -> directory.topics().stream())
                        .map(topic -> new AlterReplicaLogDirTopicResult()
                                .setTopicName(topic.name())
                                .setPartitions(each(
                                        topic.partitions(),
                                        index -> new AlterReplicaLogDirPartitionResult()
                                                .setPartitionIndex(index)
                                                .setErrorCode(error.code()))))
                        .toList());
    }

    private static Future<DescribeLogDirsResponseData> describeLogDirs(
            DescribeLogDirsRequestData request, Visit<DescribeLogDirsRequestData, DescribeLogDirsResponseData> visit) {
        if (!visit.mayOnCluster(DESCRIBE)) {
            return succeededFuture(new DescribeLogDirsResponseData().setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code()));
        }
        return visit.pass(request).map(response -> {
            response.results()
                    .forEach(directory -> directory.setTopics(
                            Pieces.only(directory.topics(), topic -> visit.sees(TOPIC, topic.name()))));
            return response;
        });
    }
}
