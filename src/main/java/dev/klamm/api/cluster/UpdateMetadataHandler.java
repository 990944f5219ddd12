package dev.klamm.api.cluster;

import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.UpdateMetadata;
import io.vertx.core.Future;
import org.apache.kafka.common.protocol.Errors;

/** Takes the controller's word on the cluster, unless it is a deposed controller's or meant for an earlier life. */
record UpdateMetadataHandler(MetadataCache metadata, BrokerIdentity identity)
        implements RequestHandler<UpdateMetadata.Request, UpdateMetadata.Response> {
    @Override
    public Api<UpdateMetadata.Request, UpdateMetadata.Response> api() {
        return Apis.UPDATE_METADATA;
    }

    @Override
    public Future<UpdateMetadata.Response> handle(UpdateMetadata.Request request, RequestContext context) {
        return Future.fromCompletionStage(
                        identity.registered(), context.connection().context())
                .map(ignored -> new UpdateMetadata.Response(apply(request).code()));
    }

    private Errors apply(UpdateMetadata.Request request) {
        if (identity.isStale(request.brokerEpoch())) {
            return Errors.STALE_BROKER_EPOCH;
        }
        return metadata.update(request) ? Errors.NONE : Errors.STALE_CONTROLLER_EPOCH;
    }
}
