package dev.klamm.api.data;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.control.ControllerRequests;
import dev.klamm.protocol.StopReplica;
import io.vertx.core.Future;
import java.util.List;

/** Stops, and may delete, replicas on this broker. */
public record StopReplicaHandler(ControllerRequests requests)
        implements ApiHandler<StopReplica.Request, StopReplica.Response> {
    @Override
    public Future<StopReplica.Response> authorize(
            StopReplica.Request request, AccessContext<StopReplica.Request, StopReplica.Response> access) {
        return access.proceedUnless(
                access.checkCluster(CLUSTER_ACTION),
                request,
                error -> new StopReplica.Response(error.code(), List.of()));
    }

    @Override
    public Future<StopReplica.Response> handle(StopReplica.Request request, RequestContext context) {
        return requests.stopReplica(request);
    }
}
