package dev.klamm.api.legacy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.zookeeper.ClusterBootstrap;
import dev.klamm.zookeeper.ZooKeeperClient;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** Version 0 of OffsetCommit and OffsetFetch, which keeps offsets under {@code /consumers}, and has no coordinator. */
public record ZooKeeperOffsets(
        BrokerConfig config, MetadataCache metadata, Context context, ZooKeeperClient zooKeeper) {
    /** The group names that ZooKeeper-based consumers allowed. Each is exactly one segment of a znode path. */
    private static final Pattern GROUP = Pattern.compile("(?!\\.{1,2}$)[a-zA-Z0-9._-]{1,255}");

    Future<OffsetCommitResponseData> commit(OffsetCommitRequestData request) {
        var response = new OffsetCommitResponseData();
        List<Supplier<Future<?>>> steps = new ArrayList<>();
        for (var topic : request.topics()) {
            var topicResult = new OffsetCommitResponseTopic().setName(topic.name());
            response.topics().add(topicResult);
            for (var partition : topic.partitions()) {
                var result = new OffsetCommitResponsePartition().setPartitionIndex(partition.partitionIndex());
                topicResult.partitions().add(result);
                steps.add(() -> store(request.groupId(), topic.name(), partition)
                        .onFailure(cause -> result.setErrorCode(codeOf(cause))));
            }
        }
        return runSequentially(steps).map(response);
    }

    Future<OffsetFetchResponseData> fetch(OffsetFetchRequestData request) {
        var response = new OffsetFetchResponseData();
        List<Supplier<Future<?>>> steps = new ArrayList<>();
        for (var topic : request.topics()) {
            var topicResult = new OffsetFetchResponseTopic().setName(topic.name());
            response.topics().add(topicResult);
            for (int index : topic.partitionIndexes()) {
                var result = new OffsetFetchResponsePartition()
                        .setPartitionIndex(index)
                        .setCommittedOffset(-1);
                topicResult.partitions().add(result);
                steps.add(() -> load(request.groupId(), topic.name(), index)
                        .onComplete(result::setCommittedOffset, cause -> result.setErrorCode(codeOf(cause))));
            }
        }
        return runSequentially(steps).map(response);
    }

    private Future<?> store(String group, String topic, OffsetCommitRequestPartition commit) {
        String offsetMetadata = commit.committedMetadata();
        byte[] offset = Long.toString(commit.committedOffset()).getBytes(US_ASCII);
        return pathOf(group, topic, commit.partitionIndex()).compose(path -> {
            if (offsetMetadata != null && offsetMetadata.length() > config.get(Settings.OFFSET_METADATA_MAX_BYTES)) {
                throw Errors.OFFSET_METADATA_TOO_LARGE.exception();
            }
            return ClusterBootstrap.createPath(zooKeeper, path)
                    .compose(exists -> zooKeeper.multi(List.of(Write.set(path, offset, Write.ANY_VERSION))));
        });
    }

    /** Version 0 returns UNKNOWN_TOPIC_OR_PARTITION for a partition with no committed offset. */
    private Future<Long> load(String group, String topic, int partition) {
        return pathOf(group, topic, partition)
                .compose(zooKeeper::get)
                .map(found -> found.filter(node -> node.data().length > 0)
                        .map(node -> Long.parseLong(new String(node.data(), US_ASCII)))
                        .orElseThrow(Errors.UNKNOWN_TOPIC_OR_PARTITION::exception));
    }

    private Future<String> pathOf(String group, String topic, int partition) {
        if (metadata.image().partition(topic, partition) == null) {
            return Future.failedFuture(Errors.UNKNOWN_TOPIC_OR_PARTITION.exception());
        }
        return GROUP.matcher(group).matches()
                ? Future.succeededFuture(ZnodePaths.consumerOffset(group, topic, partition))
                : Future.failedFuture(Errors.INVALID_GROUP_ID.exception());
    }

    /** One at a time, so that a large request cannot crowd out the broker's own calls to ZooKeeper. */
    private Future<Void> runSequentially(List<Supplier<Future<?>>> steps) {
        Promise<Void> done = Promise.promise();
        runFrom(0, steps, done);
        return done.future();
    }

    private void runFrom(int index, List<Supplier<Future<?>>> steps, Promise<Void> done) {
        if (index == steps.size()) {
            done.complete();
        } else {
            context.runOnContext(ignored -> steps.get(index).get().onComplete(any -> runFrom(index + 1, steps, done)));
        }
    }

    private static short codeOf(Throwable cause) {
        return (ZooKeeperException.isTransient(cause) ? Errors.REQUEST_TIMED_OUT : Errors.forException(cause)).code();
    }
}
