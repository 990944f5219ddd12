package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.mapEach;
import static org.apache.kafka.common.acl.AclOperation.ALTER;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.AuditedHandler;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.storage.LogDirAdmin;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData.AlterReplicaLogDirPartitionResult;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData.AlterReplicaLogDirTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Starts moving replicas between log directories, without waiting. DescribeLogDirs shows the progress. */
record AlterReplicaLogDirsHandler(LogDirAdmin logDirs)
        implements AuditedHandler<AlterReplicaLogDirsRequestData, AlterReplicaLogDirsResponseData> {
    @Override
    public Future<AlterReplicaLogDirsResponseData> authorize(
            AlterReplicaLogDirsRequestData request,
            AccessContext<AlterReplicaLogDirsRequestData, AlterReplicaLogDirsResponseData> access) {
        return access.proceedUnless(access.checkCluster(ALTER), request, error -> refuseAll(request, error));
    }

    @Override
    public void audit(
            AlterReplicaLogDirsRequestData request,
            AlterReplicaLogDirsResponseData response,
            AccessContext<?, ?> access) {
        for (var topic : response.results()) {
            topic.partitions()
                    .forEach(each -> access.auditChange(each.errorCode(), topic.topicName(), each.partitionIndex()));
        }
    }

    private static AlterReplicaLogDirsResponseData refuseAll(AlterReplicaLogDirsRequestData request, Errors error) {
        return new AlterReplicaLogDirsResponseData()
                .setResults(request.dirs().stream()
                        .flatMap(directory -> directory.topics().stream())
                        .map(topic -> new AlterReplicaLogDirTopicResult()
                                .setTopicName(topic.name())
                                .setPartitions(mapEach(
                                        topic.partitions(),
                                        index -> new AlterReplicaLogDirPartitionResult()
                                                .setPartitionIndex(index)
                                                .setErrorCode(error.code()))))
                        .toList());
    }

    @Override
    public Future<AlterReplicaLogDirsResponseData> handle(
            AlterReplicaLogDirsRequestData request, RequestContext context) {
        Map<TopicPartition, String> targets = new LinkedHashMap<>();
        request.dirs()
                .forEach(directory -> directory
                        .topics()
                        .forEach(topic -> topic.partitions()
                                .forEach(index ->
                                        targets.put(new TopicPartition(topic.name(), index), directory.path()))));
        Map<String, AlterReplicaLogDirTopicResult> topics = new LinkedHashMap<>();
        // One after the other, so that a long request does not take all the threads that serve reads and flushes.
        Future<?> previous = Future.succeededFuture();
        for (Map.Entry<TopicPartition, String> target : targets.entrySet()) {
            TopicPartition partition = target.getKey();
            var result = new AlterReplicaLogDirPartitionResult().setPartitionIndex(partition.partition());
            topics.computeIfAbsent(partition.topic(), name -> new AlterReplicaLogDirTopicResult().setTopicName(name))
                    .partitions()
                    .add(result);
            previous = previous.compose(done -> logDirs.move(partition, target.getValue())
                    .map(result)
                    .otherwise(
                            failure -> result.setErrorCode(ItemError.of(failure).code())));
        }
        return previous.map(new AlterReplicaLogDirsResponseData().setResults(List.copyOf(topics.values())));
    }
}
