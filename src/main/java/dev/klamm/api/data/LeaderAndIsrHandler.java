package dev.klamm.api.data;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.control.ControllerRequests;
import dev.klamm.protocol.LeaderAndIsr;
import io.vertx.core.Future;
import java.util.List;

/** Makes this broker's replicas leaders or followers. */
public record LeaderAndIsrHandler(ControllerRequests requests)
        implements ApiHandler<LeaderAndIsr.Request, LeaderAndIsr.Response> {
    @Override
    public Future<LeaderAndIsr.Response> authorize(
            LeaderAndIsr.Request request, AccessContext<LeaderAndIsr.Request, LeaderAndIsr.Response> access) {
        return access.proceedUnless(
                access.checkCluster(CLUSTER_ACTION),
                request,
                error -> new LeaderAndIsr.Response(error.code(), List.of()));
    }

    @Override
    public Future<LeaderAndIsr.Response> handle(LeaderAndIsr.Request request, RequestContext context) {
        return requests.leaderAndIsr(request);
    }
}
