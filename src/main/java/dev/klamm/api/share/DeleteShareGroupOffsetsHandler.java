package dev.klamm.api.share;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.group.ShareGroupCoordinator;
import dev.klamm.group.share.ShareOffsetChanges;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData.DeleteShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

record DeleteShareGroupOffsetsHandler(ShareGroupCoordinator coordinator)
        implements AuditedHandler<DeleteShareGroupOffsetsRequestData, DeleteShareGroupOffsetsResponseData> {
    @Override
    public Future<DeleteShareGroupOffsetsResponseData> authorize(
            DeleteShareGroupOffsetsRequestData request,
            AccessContext<DeleteShareGroupOffsetsRequestData, DeleteShareGroupOffsetsResponseData> access) {
        Errors denial = access.checkGroup(DELETE, request.groupId());
        if (denial != Errors.NONE) {
            return succeededFuture(ShareOffsetChanges.refuseDelete(denial, denial.message()));
        }
        var refused = removeRefused(
                request.topics(),
                topic -> access.checkTopic(READ, topic.topicName()),
                (topic, error) -> new DeleteShareGroupOffsetsResponseTopic()
                        .setTopicName(topic.topicName())
                        .setErrorCode(error.code())
                        .setErrorMessage(error.message()));
        return access.proceed(request)
                .map(response -> response.errorCode() == 0
                        ? response.setResponses(concat(response.responses(), refused))
                        : response);
    }

    @Override
    public void audit(
            DeleteShareGroupOffsetsRequestData request,
            DeleteShareGroupOffsetsResponseData response,
            AccessContext<?, ?> access) {
        String group = "Group:" + request.groupId();
        ShareGroupHandlers.auditIfUnsure(response.errorCode(), group, access);
        response.responses().forEach(topic -> access.auditChange(topic.errorCode(), group + " " + topic.topicName()));
    }

    @Override
    public Future<DeleteShareGroupOffsetsResponseData> handle(
            DeleteShareGroupOffsetsRequestData request, RequestContext context) {
        return coordinator.deleteOffsets(request);
    }
}
