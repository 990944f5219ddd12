package dev.klamm.api.share;

import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.group.ShareGroupCoordinator;
import dev.klamm.group.share.ShareOffsetChanges;
import dev.klamm.metadata.Features;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData.AlterShareGroupOffsetsResponsePartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData.AlterShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

record AlterShareGroupOffsetsHandler(ShareGroupCoordinator coordinator, Features features)
        implements AuditedHandler<AlterShareGroupOffsetsRequestData, AlterShareGroupOffsetsResponseData> {
    @Override
    public Future<AlterShareGroupOffsetsResponseData> authorize(
            AlterShareGroupOffsetsRequestData request,
            AccessContext<AlterShareGroupOffsetsRequestData, AlterShareGroupOffsetsResponseData> access) {
        Errors denial = access.checkGroup(READ, request.groupId());
        if (denial != Errors.NONE) {
            return succeededFuture(ShareOffsetChanges.refuseAlter(denial, denial.message()));
        }
        var refused = removeRefused(
                request.topics(),
                topic -> access.checkTopic(READ, topic.topicName()),
                (topic, error) -> new AlterShareGroupOffsetsResponseTopic()
                        .setTopicName(topic.topicName())
                        .setPartitions(mapEach(
                                topic.partitions(),
                                partition -> new AlterShareGroupOffsetsResponsePartition()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setErrorCode(error.code())
                                        .setErrorMessage(error.message()))));
        return access.proceed(request).map(response -> {
            if (response.errorCode() == 0) {
                response.responses().addAll(refused);
            }
            return response;
        });
    }

    @Override
    public void audit(
            AlterShareGroupOffsetsRequestData request,
            AlterShareGroupOffsetsResponseData response,
            AccessContext<?, ?> access) {
        String group = "Group:" + request.groupId();
        ShareGroupHandlers.auditIfUnsure(response.errorCode(), group, access);
        for (var topic : response.responses()) {
            String prefix = group + " " + topic.topicName() + "-";
            topic.partitions().forEach(each -> access.auditChange(each.errorCode(), prefix + each.partitionIndex()));
        }
    }

    @Override
    public Future<AlterShareGroupOffsetsResponseData> handle(
            AlterShareGroupOffsetsRequestData request, RequestContext context) {
        return features.isFinalized()
                ? coordinator.alterOffsets(request)
                : succeededFuture(
                        ShareOffsetChanges.refuseAlter(Errors.UNSUPPORTED_VERSION, ShareGroupHandlers.NOT_FINALIZED));
    }
}
