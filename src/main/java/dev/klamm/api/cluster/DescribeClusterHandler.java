package dev.klamm.api.cluster;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.OperationBits;
import io.vertx.core.Future;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData.DescribeClusterBroker;
import org.apache.kafka.common.protocol.Errors;

/** Returns the cluster id, the live brokers and the controller. */
record DescribeClusterHandler(MetadataCache metadata, String clusterId)
        implements ApiHandler<DescribeClusterRequestData, DescribeClusterResponseData> {
    private static final byte BROKERS = 1;
    private static final byte KRAFT_CONTROLLERS = 2;

    /** Anyone may send this. */
    @Override
    public Future<DescribeClusterResponseData> authorize(
            DescribeClusterRequestData request,
            AccessContext<DescribeClusterRequestData, DescribeClusterResponseData> access) {
        return access.proceed(request)
                .map(response -> request.includeClusterAuthorizedOperations() && response.errorCode() == 0
                        ? response.setClusterAuthorizedOperations(access.clusterOperations())
                        : response);
    }

    @Override
    public Future<DescribeClusterResponseData> handle(DescribeClusterRequestData request, RequestContext context) {
        if (request.endpointType() != BROKERS) {
            Errors error = request.endpointType() == KRAFT_CONTROLLERS
                    ? Errors.MISMATCHED_ENDPOINT_TYPE
                    : Errors.UNSUPPORTED_ENDPOINT_TYPE;
            return Future.succeededFuture(new DescribeClusterResponseData()
                    .setErrorCode(error.code())
                    .setErrorMessage("This is a broker's endpoint, and there are no others. Use bootstrap.servers."));
        }
        return ListenerClusterView.of(metadata, context.connection()).map(view -> describe(view, request));
    }

    private DescribeClusterResponseData describe(ListenerClusterView view, DescribeClusterRequestData request) {
        var response = new DescribeClusterResponseData()
                .setClusterId(clusterId)
                .setControllerId(view.image().controllerId());
        if (request.includeClusterAuthorizedOperations()) {
            response.setClusterAuthorizedOperations(OperationBits.ON_CLUSTER);
        }
        view.forEachBroker((broker, endpoint) -> response.brokers()
                .add(new DescribeClusterBroker()
                        .setBrokerId(broker.id())
                        .setHost(endpoint.host())
                        .setPort(endpoint.port())
                        .setRack(broker.rack())));
        return response;
    }
}
