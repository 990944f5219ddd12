package dev.klamm.api.group;

import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

record SyncGroupHandler(GroupCoordinator coordinator)
        implements ApiHandler<SyncGroupRequestData, SyncGroupResponseData> {
    private static final short FIRST_WITH_PROTOCOL = 5;

    @Override
    public Future<SyncGroupResponseData> authorize(
            SyncGroupRequestData request, AccessContext<SyncGroupRequestData, SyncGroupResponseData> access) {
        return access.proceedUnless(
                access.checkGroup(READ, request.groupId()),
                request,
                error -> new SyncGroupResponseData().setErrorCode(error.code()));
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
