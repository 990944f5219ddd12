package dev.klamm.api.controller;

import static dev.klamm.api.access.ItemLists.filtered;
import static dev.klamm.api.access.ItemLists.mapEach;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.controller.ControllerApi;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ElectLeadersResponseData.ReplicaElectionResult;

/** Passes an operator's request for leader elections to the controller. */
record ElectLeadersHandler(ControllerVerticle controller)
        implements AuditedHandler<ElectLeadersRequestData, ElectLeadersResponseData> {
    @Override
    public Future<ElectLeadersResponseData> authorize(
            ElectLeadersRequestData request, AccessContext<ElectLeadersRequestData, ElectLeadersResponseData> access) {
        if (access.mayOnCluster(ALTER)) {
            return access.proceed(request)
                    .map(response -> request.topicPartitions() != null
                            ? response
                            : response.setReplicaElectionResults(filtered(
                                    response.replicaElectionResults(),
                                    topic -> access.isVisible(TOPIC, topic.topic()))));
        }
        short code = CLUSTER_AUTHORIZATION_FAILED.code();
        var response = new ElectLeadersResponseData().setErrorCode(access.version() == 0 ? 0 : code);
        if (request.topicPartitions() != null) {
            response.setReplicaElectionResults(mapEach(
                    request.topicPartitions(),
                    topic -> new ReplicaElectionResult()
                            .setTopic(topic.topic())
                            .setPartitionResult(mapEach(
                                    topic.partitions(),
                                    index -> new ElectLeadersResponseData.PartitionResult()
                                            .setPartitionId(index)
                                            .setErrorCode(code)
                                            .setErrorMessage(null)))));
        }
        return succeededFuture(response);
    }

    @Override
    public void audit(ElectLeadersRequestData request, ElectLeadersResponseData response, AccessContext<?, ?> access) {
        for (var topic : response.replicaElectionResults()) {
            topic.partitionResult()
                    .forEach(each -> access.auditChange(each.errorCode(), topic.topic(), each.partitionId()));
        }
    }

    @Override
    public Future<ElectLeadersResponseData> handle(ElectLeadersRequestData request, RequestContext context) {
        return controller.handle(ControllerApi.ELECT_LEADERS, request).map(response -> {
            // Version 0 has no top-level error code, and the codec throws if that field is set.
            return context.version() == 0 ? response.setErrorCode((short) 0) : response;
        });
    }
}
