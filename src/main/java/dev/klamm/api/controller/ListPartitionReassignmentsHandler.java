package dev.klamm.api.controller;

import static dev.klamm.api.access.ItemLists.filtered;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.controller.ControllerApi;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;

/** Asks the controller for the reassignments that are under way. */
record ListPartitionReassignmentsHandler(ControllerVerticle controller)
        implements ApiHandler<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData> {
    @Override
    public Future<ListPartitionReassignmentsResponseData> authorize(
            ListPartitionReassignmentsRequestData request,
            AccessContext<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData> access) {
        if (!access.mayOnCluster(DESCRIBE)) {
            return succeededFuture(new ListPartitionReassignmentsResponseData()
                    .setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code())
                    .setErrorMessage(CLUSTER_AUTHORIZATION_FAILED.message()));
        }
        return access.proceed(request)
                .map(response -> response.setTopics(
                        filtered(response.topics(), topic -> access.isVisible(TOPIC, topic.name()))));
    }

    @Override
    public Future<ListPartitionReassignmentsResponseData> handle(
            ListPartitionReassignmentsRequestData request, RequestContext context) {
        return controller.handle(ControllerApi.LIST_REASSIGNMENTS, request);
    }
}
