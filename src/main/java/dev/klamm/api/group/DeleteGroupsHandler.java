package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.removeRefused;
import static org.apache.kafka.common.acl.AclOperation.DELETE;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;

record DeleteGroupsHandler(GroupCoordinator coordinator)
        implements AuditedHandler<DeleteGroupsRequestData, DeleteGroupsResponseData> {
    @Override
    public Future<DeleteGroupsResponseData> authorize(
            DeleteGroupsRequestData request, AccessContext<DeleteGroupsRequestData, DeleteGroupsResponseData> access) {
        var refused = removeRefused(
                request.groupsNames(),
                id -> access.checkGroup(DELETE, id),
                (id, error) -> new DeletableGroupResult().setGroupId(id).setErrorCode(error.code()));
        return access.proceed(request).map(response -> {
            response.results().addAll(refused);
            return response;
        });
    }

    @Override
    public void audit(DeleteGroupsRequestData request, DeleteGroupsResponseData response, AccessContext<?, ?> access) {
        response.results().forEach(group -> access.auditChange(group.errorCode(), "Group:" + group.groupId()));
    }

    @Override
    public Future<DeleteGroupsResponseData> handle(DeleteGroupsRequestData request, RequestContext context) {
        var results = request.groupsNames().stream()
                .distinct()
                .map(id -> coordinator
                        .delete(id)
                        .map(error -> new DeletableGroupResult().setGroupId(id).setErrorCode(error.code())))
                .toList();
        return Future.all(results).map(all -> {
            var response = new DeleteGroupsResponseData();
            response.results().addAll(all.list());
            return response;
        });
    }
}
