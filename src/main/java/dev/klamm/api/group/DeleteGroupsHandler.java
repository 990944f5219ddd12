package dev.klamm.api.group;

import dev.klamm.group.GroupCoordinator;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;

record DeleteGroupsHandler(GroupCoordinator coordinator)
        implements RequestHandler<DeleteGroupsRequestData, DeleteGroupsResponseData> {
    @Override
    public Api<DeleteGroupsRequestData, DeleteGroupsResponseData> api() {
        return Apis.DELETE_GROUPS;
    }

    @Override
    public Future<DeleteGroupsResponseData> handle(DeleteGroupsRequestData request, RequestContext context) {
        List<Future<DeletableGroupResult>> results = request.groupsNames().stream()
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
