package dev.klamm.api.cluster;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.protocol.DescribeEnsemble.Request;
import dev.klamm.protocol.DescribeEnsemble.Response;
import dev.klamm.zookeeper.EnsembleAdmin;
import dev.klamm.zookeeper.server.EnsembleStatus;
import io.vertx.core.Future;
import java.util.List;

/** Tells the state of ZooKeeper's members. */
record DescribeEnsembleHandler(EnsembleAdmin ensemble) implements ApiHandler<Request, Response> {
    @Override
    public Future<Response> authorize(Request request, AccessContext<Request, Response> access) {
        return access.proceedUnless(
                access.checkCluster(DESCRIBE), request, error -> new Response(error.code(), "", "", false, List.of()));
    }

    @Override
    public Future<Response> handle(Request request, RequestContext context) {
        return ensemble.describe().map(EnsembleStatus::toResponse);
    }
}
