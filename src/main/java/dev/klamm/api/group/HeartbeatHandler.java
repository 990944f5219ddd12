package dev.klamm.api.group;

import dev.klamm.group.Caller;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;

record HeartbeatHandler(GroupCoordinator coordinator)
        implements RequestHandler<HeartbeatRequestData, HeartbeatResponseData> {
    @Override
    public Api<HeartbeatRequestData, HeartbeatResponseData> api() {
        return Apis.HEARTBEAT;
    }

    @Override
    public Future<HeartbeatResponseData> handle(HeartbeatRequestData request, RequestContext context) {
        var caller = new Caller(request.memberId(), request.groupInstanceId(), request.generationId());
        return coordinator
                .heartbeat(request.groupId(), caller)
                .map(error -> new HeartbeatResponseData().setErrorCode(error.code()));
    }
}
