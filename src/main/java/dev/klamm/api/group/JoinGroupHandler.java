package dev.klamm.api.group;

import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;

record JoinGroupHandler(GroupCoordinator coordinator)
        implements ApiHandler<JoinGroupRequestData, JoinGroupResponseData> {
    private static final short FIRST_WITH_REBALANCE_TIMEOUT = 1;
    private static final short FIRST_WITH_MEMBER_ID_REQUIRED = 4;
    private static final short FIRST_WITH_NULL_PROTOCOL = 7;
    private static final short FIRST_WITH_SKIP_ASSIGNMENT = 9;

    @Override
    public Future<JoinGroupResponseData> authorize(
            JoinGroupRequestData request, AccessContext<JoinGroupRequestData, JoinGroupResponseData> access) {
        return access.proceedUnless(
                access.checkGroup(READ, request.groupId()),
                request,
                error -> new JoinGroupResponseData()
                        .setErrorCode(error.code())
                        .setProtocolName(access.version() < FIRST_WITH_NULL_PROTOCOL ? "" : null));
    }

    @Override
    public Future<JoinGroupResponseData> handle(JoinGroupRequestData request, RequestContext context) {
        short version = context.version();
        var join = new JoinRequest(
                request.groupId(),
                request.memberId(),
                request.groupInstanceId(),
                context.clientId(),
                GroupHandlers.clientHost(context),
                request.sessionTimeoutMs(),
                version >= FIRST_WITH_REBALANCE_TIMEOUT ? request.rebalanceTimeoutMs() : request.sessionTimeoutMs(),
                request.protocolType(),
                List.copyOf(request.protocols()),
                version >= FIRST_WITH_MEMBER_ID_REQUIRED,
                version >= FIRST_WITH_SKIP_ASSIGNMENT);
        return coordinator
                .join(join)
                .map(response -> response.protocolName() == null && version < FIRST_WITH_NULL_PROTOCOL
                        ? response.setProtocolName("")
                        : response);
    }
}
