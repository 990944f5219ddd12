package dev.klamm.api.controller;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.api.access.HandlerRegistry;
import dev.klamm.controller.ControllerApi;
import dev.klamm.controller.ControllerVerticle;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;

/** Registers this package's handlers on every broker. One that is not the controller returns NOT_CONTROLLER. */
public final class ControllerHandlers {
    /** A request that only brokers send. It needs ClusterAction, and is refused as a whole. */
    private record InterBrokerHandler<Q, R>(ControllerApi<Q, R> type, ControllerVerticle controller)
            implements ApiHandler<Q, R> {
        @Override
        public Future<R> authorize(Q request, AccessContext<Q, R> access) {
            return access.proceedUnless(
                    access.checkCluster(CLUSTER_ACTION),
                    request,
                    error -> type.refusal().apply(request, error));
        }

        @Override
        public Future<R> handle(Q request, RequestContext context) {
            return controller.handle(type, request);
        }
    }

    private ControllerHandlers() {}

    public static void register(HandlerRegistry registry, ControllerVerticle controller) {
        registry.add(Apis.CONTROLLED_SHUTDOWN, new InterBrokerHandler<>(ControllerApi.CONTROLLED_SHUTDOWN, controller));
        registry.add(Apis.ALTER_PARTITION, new InterBrokerHandler<>(ControllerApi.ALTER_PARTITION, controller));
        registry.add(
                Apis.ALLOCATE_PRODUCER_IDS, new InterBrokerHandler<>(ControllerApi.ALLOCATE_PRODUCER_IDS, controller));
        registry.add(Apis.ELECT_LEADERS, new ElectLeadersHandler(controller));
        registry.add(Apis.ALTER_PARTITION_REASSIGNMENTS, new AlterPartitionReassignmentsHandler(controller));
        registry.add(Apis.LIST_PARTITION_REASSIGNMENTS, new ListPartitionReassignmentsHandler(controller));
    }
}
