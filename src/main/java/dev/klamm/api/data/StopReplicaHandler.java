package dev.klamm.api.data;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.partition.ControllerOrders;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.StopReplica;
import io.vertx.core.Future;

/** Stops, and may delete, replicas on this broker. */
public record StopReplicaHandler(ControllerOrders orders)
        implements RequestHandler<StopReplica.Request, StopReplica.Response> {
    @Override
    public Api<StopReplica.Request, StopReplica.Response> api() {
        return Apis.STOP_REPLICA;
    }

    @Override
    public Future<StopReplica.Response> handle(StopReplica.Request request, RequestContext context) {
        return orders.stopReplica(request);
    }
}
