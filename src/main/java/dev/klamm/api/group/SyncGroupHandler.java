package dev.klamm.api.group;

import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

record SyncGroupHandler(GroupCoordinator coordinator)
        implements RequestHandler<SyncGroupRequestData, SyncGroupResponseData> {
    private static final short FIRST_WITH_PROTOCOL = 5;

    @Override
    public Api<SyncGroupRequestData, SyncGroupResponseData> api() {
        return Apis.SYNC_GROUP;
    }

    @Override
    public Future<SyncGroupResponseData> handle(SyncGroupRequestData request, RequestContext context) {
        if (context.version() >= FIRST_WITH_PROTOCOL
                && (request.protocolType() == null || request.protocolName() == null)) {
            return Future.succeededFuture(
                    new SyncGroupResponseData().setErrorCode(Errors.INCONSISTENT_GROUP_PROTOCOL.code()));
        }
        return coordinator.sync(request);
    }
}
