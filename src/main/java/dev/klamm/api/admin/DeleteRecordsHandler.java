package dev.klamm.api.admin;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.partition.LogDirs;
import dev.klamm.partition.Partitions;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;

/** Answers DeleteRecords, once the live replicas have followed and the new start is on the disk here. */
final class DeleteRecordsHandler implements RequestHandler<DeleteRecordsRequestData, DeleteRecordsResponseData> {
    private final Partitions partitions;
    private final LogDirs logDirs;

    DeleteRecordsHandler(Partitions partitions, LogDirs logDirs) {
        this.partitions = partitions;
        this.logDirs = logDirs;
    }

    @Override
    public Api<DeleteRecordsRequestData, DeleteRecordsResponseData> api() {
        return Apis.DELETE_RECORDS;
    }

    @Override
    public Future<DeleteRecordsResponseData> handle(DeleteRecordsRequestData request, RequestContext context) {
        var response = new DeleteRecordsResponseData();
        List<Future<?>> deletions = new ArrayList<>();
        for (DeleteRecordsTopic topic : request.topics()) {
            var answers = new DeleteRecordsTopicResult().setName(topic.name());
            response.topics().add(answers);
            for (DeleteRecordsPartition wanted : topic.partitions()) {
                var answer = new DeleteRecordsPartitionResult().setPartitionIndex(wanted.partitionIndex());
                answers.partitions().add(answer);
                deletions.add(partitions
                        .deleteRecords(
                                new TopicPartition(topic.name(), wanted.partitionIndex()),
                                wanted.offset(),
                                request.timeoutMs())
                        .map(answer::setLowWatermark)
                        .otherwise(failure -> answer.setLowWatermark(-1)
                                .setErrorCode(Refusal.of(failure).code())));
            }
        }
        return Future.all(deletions).compose(all -> logDirs.checkpoint()).map(response);
    }
}
