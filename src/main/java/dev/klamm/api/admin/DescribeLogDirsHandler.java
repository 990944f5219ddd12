package dev.klamm.api.admin;

import static dev.klamm.api.access.ItemLists.filtered;
import static dev.klamm.api.access.ItemLists.mapEach;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.protocol.Errors.CLUSTER_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.log.dir.LogDirStatus;
import dev.klamm.network.RequestContext;
import dev.klamm.partition.storage.LogDirAdmin;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsPartition;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsResult;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsTopic;
import org.apache.kafka.common.protocol.Errors;

/** Describes this broker's log directories. */
record DescribeLogDirsHandler(LogDirAdmin logDirs)
        implements ApiHandler<DescribeLogDirsRequestData, DescribeLogDirsResponseData> {
    @Override
    public Future<DescribeLogDirsResponseData> authorize(
            DescribeLogDirsRequestData request,
            AccessContext<DescribeLogDirsRequestData, DescribeLogDirsResponseData> access) {
        if (!access.mayOnCluster(DESCRIBE)) {
            return succeededFuture(new DescribeLogDirsResponseData().setErrorCode(CLUSTER_AUTHORIZATION_FAILED.code()));
        }
        return access.proceed(request).map(response -> {
            response.results()
                    .forEach(directory -> directory.setTopics(
                            filtered(directory.topics(), topic -> access.isVisible(TOPIC, topic.name()))));
            return response;
        });
    }

    @Override
    public Future<DescribeLogDirsResponseData> handle(DescribeLogDirsRequestData request, RequestContext context) {
        Predicate<TopicPartition> wanted = request.topics() == null ? partition -> true : namedIn(request)::contains;
        return logDirs.describe()
                .map(directories -> new DescribeLogDirsResponseData()
                        .setResults(mapEach(directories, directory -> resultOf(directory, wanted))));
    }

    private static Set<TopicPartition> namedIn(DescribeLogDirsRequestData request) {
        Set<TopicPartition> named = new HashSet<>();
        for (var topic : request.topics()) {
            topic.partitions().forEach(index -> named.add(new TopicPartition(topic.topic(), index)));
        }
        return named;
    }

    private static DescribeLogDirsResult resultOf(LogDirStatus directory, Predicate<TopicPartition> wanted) {
        Map<String, DescribeLogDirsTopic> topics = new TreeMap<>();
        for (LogDirStatus.Folder folder : directory.folders()) {
            if (wanted.test(folder.partition())) {
                topics.computeIfAbsent(folder.partition().topic(), name -> new DescribeLogDirsTopic().setName(name))
                        .partitions()
                        .add(new DescribeLogDirsPartition()
                                .setPartitionIndex(folder.partition().partition())
                                .setPartitionSize(folder.sizeBytes())
                                .setOffsetLag(folder.offsetLag())
                                .setIsFutureKey(folder.future()));
            }
        }
        return new DescribeLogDirsResult()
                .setLogDir(directory.path().toString())
                .setErrorCode((directory.online() ? Errors.NONE : Errors.KAFKA_STORAGE_ERROR).code())
                .setIsCordoned(directory.cordoned())
                .setTotalBytes(directory.totalBytes())
                .setUsableBytes(directory.usableBytes())
                .setTopics(List.copyOf(topics.values()));
    }
}
