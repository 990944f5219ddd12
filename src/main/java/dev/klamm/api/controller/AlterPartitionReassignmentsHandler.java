package dev.klamm.api.controller;

import static dev.klamm.api.access.ItemLists.mapEach;
import static org.apache.kafka.common.acl.AclOperation.ALTER;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.controller.ControllerApi;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignablePartitionResponse;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignableTopicResponse;
import org.apache.kafka.common.protocol.Errors;

/** Asks the controller to start or cancel reassignments. */
record AlterPartitionReassignmentsHandler(ControllerVerticle controller)
        implements AuditedHandler<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData> {
    @Override
    public Future<AlterPartitionReassignmentsResponseData> authorize(
            AlterPartitionReassignmentsRequestData request,
            AccessContext<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData> access) {
        return access.proceedUnless(access.checkCluster(ALTER), request, error -> refuseAll(request, error));
    }

    @Override
    public void audit(
            AlterPartitionReassignmentsRequestData request,
            AlterPartitionReassignmentsResponseData response,
            AccessContext<?, ?> access) {
        for (var topic : response.responses()) {
            topic.partitions()
                    .forEach(each -> access.auditChange(each.errorCode(), topic.name(), each.partitionIndex()));
        }
    }

    private static AlterPartitionReassignmentsResponseData refuseAll(
            AlterPartitionReassignmentsRequestData request, Errors error) {
        return new AlterPartitionReassignmentsResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(error.message())
                .setResponses(mapEach(
                        request.topics(),
                        topic -> new ReassignableTopicResponse()
                                .setName(topic.name())
                                .setPartitions(mapEach(
                                        topic.partitions(),
                                        partition -> new ReassignablePartitionResponse()
                                                .setPartitionIndex(partition.partitionIndex())
                                                .setErrorCode(error.code())
                                                .setErrorMessage(error.message())))));
    }

    @Override
    public Future<AlterPartitionReassignmentsResponseData> handle(
            AlterPartitionReassignmentsRequestData request, RequestContext context) {
        return controller.handle(ControllerApi.ALTER_REASSIGNMENTS, request);
    }
}
