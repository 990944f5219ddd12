package dev.klamm.api.group;

import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;

record HeartbeatHandler(GroupCoordinator coordinator)
        implements ApiHandler<HeartbeatRequestData, HeartbeatResponseData> {
    @Override
    public Future<HeartbeatResponseData> authorize(
            HeartbeatRequestData request, AccessContext<HeartbeatRequestData, HeartbeatResponseData> access) {
        return access.proceedUnless(
                access.checkGroup(READ, request.groupId()),
                request,
                error -> new HeartbeatResponseData().setErrorCode(error.code()));
    }

    @Override
    public Future<HeartbeatResponseData> handle(HeartbeatRequestData request, RequestContext context) {
        var caller = new RequestingMember(request.memberId(), request.groupInstanceId(), request.generationId());
        return coordinator
                .heartbeat(request.groupId(), caller)
                .map(error -> new HeartbeatResponseData().setErrorCode(error.code()));
    }
}
