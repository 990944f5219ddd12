package dev.klamm.api.admin;

import dev.klamm.network.RequestContext;
import dev.klamm.network.RequestHandler;
import dev.klamm.partition.LogDirs;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Api;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData.AlterReplicaLogDirPartitionResult;
import org.apache.kafka.common.message.AlterReplicaLogDirsResponseData.AlterReplicaLogDirTopicResult;

/** Answers AlterReplicaLogDirs once the moves have begun. DescribeLogDirs shows how far they are. */
final class AlterReplicaLogDirsHandler
        implements RequestHandler<AlterReplicaLogDirsRequestData, AlterReplicaLogDirsResponseData> {
    private final LogDirs logDirs;

    AlterReplicaLogDirsHandler(LogDirs logDirs) {
        this.logDirs = logDirs;
    }

    @Override
    public Api<AlterReplicaLogDirsRequestData, AlterReplicaLogDirsResponseData> api() {
        return Apis.ALTER_REPLICA_LOG_DIRS;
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
            var answer = new AlterReplicaLogDirPartitionResult().setPartitionIndex(partition.partition());
            topics.computeIfAbsent(partition.topic(), name -> new AlterReplicaLogDirTopicResult().setTopicName(name))
                    .partitions()
                    .add(answer);
            previous = previous.compose(done -> logDirs.move(partition, target.getValue())
                    .map(answer)
                    .otherwise(
                            failure -> answer.setErrorCode(Refusal.of(failure).code())));
        }
        return previous.map(new AlterReplicaLogDirsResponseData().setResults(List.copyOf(topics.values())));
    }
}
