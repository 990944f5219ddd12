package dev.klamm.api.group;

import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.common.GroupResult;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData.MemberResponse;
import org.apache.kafka.common.protocol.Errors;

record LeaveGroupHandler(GroupCoordinator coordinator)
        implements ApiHandler<LeaveGroupRequestData, LeaveGroupResponseData> {
    private static final short FIRST_BATCHED_VERSION = 3;

    @Override
    public Future<LeaveGroupResponseData> authorize(
            LeaveGroupRequestData request, AccessContext<LeaveGroupRequestData, LeaveGroupResponseData> access) {
        return access.proceedUnless(
                access.checkGroup(READ, request.groupId()),
                request,
                error -> new LeaveGroupResponseData().setErrorCode(error.code()));
    }

    @Override
    public Future<LeaveGroupResponseData> handle(LeaveGroupRequestData request, RequestContext context) {
        if (context.version() >= FIRST_BATCHED_VERSION) {
            return coordinator
                    .leave(request.groupId(), request.members())
                    .map(result -> respond(request.members(), result));
        }
        return coordinator
                .leave(request.groupId(), List.of(new MemberIdentity().setMemberId(request.memberId())))
                .map(result -> result.error() == Errors.NONE ? result.value().get(0) : result.error())
                .map(error -> new LeaveGroupResponseData().setErrorCode(error.code()));
    }

    private static LeaveGroupResponseData respond(List<MemberIdentity> members, GroupResult<List<Errors>> result) {
        var response = new LeaveGroupResponseData().setErrorCode(result.error().code());
        for (int i = 0; i < result.value().size(); i++) {
            response.members()
                    .add(new MemberResponse()
                            .setMemberId(members.get(i).memberId())
                            .setGroupInstanceId(members.get(i).groupInstanceId())
                            .setErrorCode(result.value().get(i).code()));
        }
        return response;
    }
}
