package dev.klamm.api.share;

import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.api.group.GroupHandlers;
import dev.klamm.group.ShareGroupCoordinator;
import dev.klamm.group.share.ShareHeartbeat;
import dev.klamm.metadata.Features;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

record ShareGroupHeartbeatHandler(ShareGroupCoordinator coordinator, Features features)
        implements ApiHandler<ShareGroupHeartbeatRequestData, ShareGroupHeartbeatResponseData> {
    @Override
    public Future<ShareGroupHeartbeatResponseData> authorize(
            ShareGroupHeartbeatRequestData request,
            AccessContext<ShareGroupHeartbeatRequestData, ShareGroupHeartbeatResponseData> access) {
        Errors error = access.checkGroup(READ, request.groupId());
        List<String> topics = request.subscribedTopicNames();
        if (error == Errors.NONE
                && topics != null
                && !topics.stream().allMatch(topic -> access.may(DESCRIBE, TOPIC, topic))) {
            error = Errors.TOPIC_AUTHORIZATION_FAILED;
        }
        return access.proceedUnless(error, request, denial -> ShareHeartbeat.refusal(denial, denial.message()));
    }

    @Override
    public Future<ShareGroupHeartbeatResponseData> handle(
            ShareGroupHeartbeatRequestData request, RequestContext context) {
        return features.isFinalized()
                ? coordinator.heartbeat(
                        new ShareHeartbeat(request, context.clientId(), GroupHandlers.clientHost(context)))
                : succeededFuture(ShareHeartbeat.refusal(Errors.UNSUPPORTED_VERSION, ShareGroupHandlers.NOT_FINALIZED));
    }
}
