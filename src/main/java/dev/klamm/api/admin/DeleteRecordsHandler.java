package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DELETE;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.storage.LogDirAdmin;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;

/** Responds once the live replicas have advanced their log start offset, and this broker has checkpointed its own. */
record DeleteRecordsHandler(Partitions partitions, LogDirAdmin logDirs)
        implements AuditedHandler<DeleteRecordsRequestData, DeleteRecordsResponseData> {
    @Override
    public Future<DeleteRecordsResponseData> authorize(
            DeleteRecordsRequestData request,
            AccessContext<DeleteRecordsRequestData, DeleteRecordsResponseData> access) {
        var refused =
                removeRefused(request.topics(), topic -> access.checkTopic(DELETE, topic.name()), (topic, error) -> {
                    var result = new DeleteRecordsTopicResult().setName(topic.name());
                    topic.partitions()
                            .forEach(partition -> result.partitions()
                                    .add(new DeleteRecordsPartitionResult()
                                            .setPartitionIndex(partition.partitionIndex())
                                            .setLowWatermark(-1)
                                            .setErrorCode(error.code())));
                    return result;
                });
        // An empty request is not passed on, since the handler would still write a checkpoint.
        return (request.topics().isEmpty() ? succeededFuture(new DeleteRecordsResponseData()) : access.proceed(request))
                .map(response -> {
                    response.topics().addAll(refused);
                    return response;
                });
    }

    @Override
    public void audit(
            DeleteRecordsRequestData request, DeleteRecordsResponseData response, AccessContext<?, ?> access) {
        for (var topic : response.topics()) {
            topic.partitions()
                    .forEach(each -> access.auditChange(each.errorCode(), topic.name(), each.partitionIndex()));
        }
    }

    @Override
    public Future<DeleteRecordsResponseData> handle(DeleteRecordsRequestData request, RequestContext context) {
        var response = new DeleteRecordsResponseData();
        List<Future<?>> deletions = new ArrayList<>();
        for (var topic : request.topics()) {
            var topicResult = new DeleteRecordsTopicResult().setName(topic.name());
            response.topics().add(topicResult);
            for (var wanted : topic.partitions()) {
                var result = new DeleteRecordsPartitionResult().setPartitionIndex(wanted.partitionIndex());
                topicResult.partitions().add(result);
                var partition = new TopicPartition(topic.name(), wanted.partitionIndex());
                deletions.add(partitions
                        .deleteRecords(partition, wanted.offset(), request.timeoutMs())
                        .map(result::setLowWatermark)
                        .otherwise(failure -> result.setLowWatermark(-1)
                                .setErrorCode(ItemError.of(failure).code())));
            }
        }
        return Future.all(deletions).compose(all -> logDirs.checkpoint()).map(response);
    }
}
