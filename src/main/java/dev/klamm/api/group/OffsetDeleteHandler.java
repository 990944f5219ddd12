package dev.klamm.api.group;

import static java.util.Objects.requireNonNull;

import dev.klamm.group.GroupCoordinator;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponseTopic;
import org.apache.kafka.common.protocol.Errors;

record OffsetDeleteHandler(GroupCoordinator coordinator, MetadataCache metadata)
        implements RequestHandler<OffsetDeleteRequestData, OffsetDeleteResponseData> {
    @Override
    public Api<OffsetDeleteRequestData, OffsetDeleteResponseData> api() {
        return Apis.OFFSET_DELETE;
    }

    @Override
    public Future<OffsetDeleteResponseData> handle(OffsetDeleteRequestData request, RequestContext context) {
        ClusterImage image = metadata.image();
        var response = new OffsetDeleteResponseData();
        Map<TopicPartition, OffsetDeleteResponsePartition> known = new HashMap<>();
        for (OffsetDeleteRequestTopic topic : request.topics()) {
            var topicResult = new OffsetDeleteResponseTopic().setName(topic.name());
            response.topics().add(topicResult);
            for (OffsetDeleteRequestPartition partition : topic.partitions()) {
                var result = new OffsetDeleteResponsePartition().setPartitionIndex(partition.partitionIndex());
                topicResult.partitions().add(result);
                if (image.partition(topic.name(), partition.partitionIndex()) == null) {
                    result.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
                } else {
                    known.put(new TopicPartition(topic.name(), partition.partitionIndex()), result);
                }
            }
        }
        return coordinator.deleteOffsets(request.groupId(), known.keySet()).map(answer -> {
            if (answer.error() != Errors.NONE) {
                return new OffsetDeleteResponseData()
                        .setErrorCode(answer.error().code());
            }
            answer.value()
                    .forEach(kept ->
                            requireNonNull(known.get(kept)).setErrorCode(Errors.GROUP_SUBSCRIBED_TO_TOPIC.code()));
            return response;
        });
    }
}
