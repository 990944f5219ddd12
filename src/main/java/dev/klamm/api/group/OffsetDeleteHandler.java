package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.protocol.Errors.GROUP_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.GROUP;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponseTopic;
import org.apache.kafka.common.protocol.Errors;

record OffsetDeleteHandler(GroupCoordinator coordinator, MetadataCache metadata)
        implements AuditedHandler<OffsetDeleteRequestData, OffsetDeleteResponseData> {
    @Override
    public Future<OffsetDeleteResponseData> authorize(
            OffsetDeleteRequestData request, AccessContext<OffsetDeleteRequestData, OffsetDeleteResponseData> access) {
        if (!access.may(DELETE, GROUP, request.groupId())) {
            return succeededFuture(new OffsetDeleteResponseData().setErrorCode(GROUP_AUTHORIZATION_FAILED.code()));
        }
        var refused =
                removeRefused(request.topics(), topic -> access.checkTopic(READ, topic.name()), (topic, error) -> {
                    var result = new OffsetDeleteResponseTopic().setName(topic.name());
                    topic.partitions()
                            .forEach(partition -> result.partitions()
                                    .add(new OffsetDeleteResponsePartition()
                                            .setPartitionIndex(partition.partitionIndex())
                                            .setErrorCode(error.code())));
                    return result;
                });
        return access.proceed(request).map(response -> {
            if (response.errorCode() == 0) {
                response.topics().addAll(refused);
            }
            return response;
        });
    }

    @Override
    public void audit(OffsetDeleteRequestData request, OffsetDeleteResponseData response, AccessContext<?, ?> access) {
        for (var topic : response.topics()) {
            String prefix = "Group:" + request.groupId() + " " + topic.name() + "-";
            topic.partitions().forEach(each -> access.auditChange(each.errorCode(), prefix + each.partitionIndex()));
        }
    }

    @Override
    public Future<OffsetDeleteResponseData> handle(OffsetDeleteRequestData request, RequestContext context) {
        ClusterImage image = metadata.image();
        var response = new OffsetDeleteResponseData();
        Map<TopicPartition, OffsetDeleteResponsePartition> known = new HashMap<>();
        for (var topic : request.topics()) {
            var topicResult = new OffsetDeleteResponseTopic().setName(topic.name());
            response.topics().add(topicResult);
            for (var partition : topic.partitions()) {
                var result = new OffsetDeleteResponsePartition().setPartitionIndex(partition.partitionIndex());
                topicResult.partitions().add(result);
                if (image.partition(topic.name(), partition.partitionIndex()) == null) {
                    result.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
                } else {
                    known.put(new TopicPartition(topic.name(), partition.partitionIndex()), result);
                }
            }
        }
        return coordinator.deleteOffsets(request.groupId(), known.keySet()).map(outcome -> {
            if (outcome.error() != Errors.NONE) {
                return new OffsetDeleteResponseData()
                        .setErrorCode(outcome.error().code());
            }
            outcome.value()
                    .forEach(subscribed -> requireNonNull(known.get(subscribed))
                            .setErrorCode(Errors.GROUP_SUBSCRIBED_TO_TOPIC.code()));
            return response;
        });
    }
}
