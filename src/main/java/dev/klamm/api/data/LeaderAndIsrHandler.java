package dev.klamm.api.data;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.partition.ControllerOrders;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.LeaderAndIsr;
import io.vertx.core.Future;

/** Gives this broker's replicas their roles. */
public record LeaderAndIsrHandler(ControllerOrders orders)
        implements RequestHandler<LeaderAndIsr.Request, LeaderAndIsr.Response> {
    @Override
    public Api<LeaderAndIsr.Request, LeaderAndIsr.Response> api() {
        return Apis.LEADER_AND_ISR;
    }

    @Override
    public Future<LeaderAndIsr.Response> handle(LeaderAndIsr.Request request, RequestContext context) {
        return orders.leaderAndIsr(request);
    }
}
