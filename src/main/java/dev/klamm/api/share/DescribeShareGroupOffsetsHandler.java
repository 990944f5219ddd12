package dev.klamm.api.share;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.filtered;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.ShareGroupCoordinator;
import dev.klamm.group.ShareProgressReader;
import dev.klamm.group.ShareProgressReader.Progress;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareState;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponsePartition;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

record DescribeShareGroupOffsetsHandler(
        ShareGroupCoordinator coordinator, ShareProgressReader reader, MetadataCache metadata)
        implements ApiHandler<DescribeShareGroupOffsetsRequestData, DescribeShareGroupOffsetsResponseData> {
    private static final short FIRST_WITH_LAG = 1;

    /** A topic that was asked for by name gets an error. One that was not is left out. */
    @Override
    public Future<DescribeShareGroupOffsetsResponseData> authorize(
            DescribeShareGroupOffsetsRequestData request,
            AccessContext<DescribeShareGroupOffsetsRequestData, DescribeShareGroupOffsetsResponseData> access) {
        var refusedGroups = removeRefused(
                request.groups(),
                group -> access.checkGroup(DESCRIBE, group.groupId()),
                (group, error) -> refusal(group.groupId(), error));
        Map<String, List<DescribeShareGroupOffsetsResponseTopic>> refusedTopics = new HashMap<>();
        for (var group : request.groups()) {
            if (group.topics() != null) {
                refusedTopics.putIfAbsent(
                        group.groupId(),
                        removeRefused(
                                group.topics(),
                                topic -> access.checkTopic(DESCRIBE, topic.topicName()),
                                DescribeShareGroupOffsetsHandler::refusal));
            }
        }
        return access.proceed(request).map(response -> {
            for (var group : response.groups()) {
                if (group.errorCode() == 0) {
                    group.setTopics(concat(
                            filtered(group.topics(), topic -> access.isVisible(TOPIC, topic.topicName())),
                            refusedTopics.getOrDefault(group.groupId(), List.of())));
                }
            }
            return response.setGroups(concat(response.groups(), refusedGroups));
        });
    }

    /** A group that is named twice is answered once, so that a small request cannot ask for a huge response. */
    @Override
    public Future<DescribeShareGroupOffsetsResponseData> handle(
            DescribeShareGroupOffsetsRequestData request, RequestContext context) {
        Map<String, Future<DescribeShareGroupOffsetsResponseGroup>> groups = new LinkedHashMap<>();
        for (var group : request.groups()) {
            groups.computeIfAbsent(group.groupId(), id -> describe(group, context.version() >= FIRST_WITH_LAG));
        }
        return Future.all(List.copyOf(groups.values()))
                .map(all -> new DescribeShareGroupOffsetsResponseData().setGroups(all.list()));
    }

    private Future<DescribeShareGroupOffsetsResponseGroup> describe(
            DescribeShareGroupOffsetsRequestGroup asked, boolean withLag) {
        String groupId = asked.groupId();
        return coordinator.partitions(groupId).compose(known -> {
            if (known.error() != Errors.NONE) {
                return succeededFuture(refusal(groupId, known.error()));
            }
            var response = blankResponse(groupId, asked.topics() == null ? allOf(known.value()) : asked.topics());
            Set<ShareKey> wanted = new HashSet<>();
            forEachPartition(response, (key, result) -> wanted.add(key));
            List<ShareKey> keys = known.value().values().stream()
                    .flatMap(List::stream)
                    .filter(wanted::contains)
                    .toList();
            return reader.read(keys, withLag)
                    .map(found -> fill(response, found))
                    .otherwise(cause -> {
                        UnexpectedErrors.stopBrokerIfError(cause);
                        return refusal(groupId, Errors.COORDINATOR_NOT_AVAILABLE)
                                .setErrorMessage("A share coordinator did not answer: " + cause.getMessage());
                    });
        });
    }

    private static List<DescribeShareGroupOffsetsRequestTopic> allOf(Map<String, List<ShareKey>> partitions) {
        return mapEach(
                partitions.entrySet(),
                topic -> new DescribeShareGroupOffsetsRequestTopic()
                        .setTopicName(topic.getKey())
                        .setPartitions(mapEach(topic.getValue(), ShareKey::partition)));
    }

    private DescribeShareGroupOffsetsResponseGroup blankResponse(
            String groupId, List<DescribeShareGroupOffsetsRequestTopic> topics) {
        ClusterImage image = metadata.image();
        return new DescribeShareGroupOffsetsResponseGroup().setGroupId(groupId).setTopics(mapEach(topics, asked -> {
            TopicInfo topic = image.topic(asked.topicName());
            return withoutOffsets(asked).setTopicId(topic == null ? Uuid.ZERO_UUID : topic.id());
        }));
    }

    private static DescribeShareGroupOffsetsResponseGroup fill(
            DescribeShareGroupOffsetsResponseGroup response, Map<ShareKey, Progress> found) {
        forEachPartition(response, (key, result) -> {
            Progress progress = found.get(key);
            if (progress != null) {
                result.setStartOffset(progress.state().startOffset())
                        .setLeaderEpoch(Math.max(0, progress.state().leaderEpoch()))
                        .setLag(progress.lag());
            }
        });
        return response;
    }

    private static void forEachPartition(
            DescribeShareGroupOffsetsResponseGroup group,
            BiConsumer<ShareKey, DescribeShareGroupOffsetsResponsePartition> action) {
        for (var topic : group.topics()) {
            for (var result : topic.partitions()) {
                action.accept(new ShareKey(group.groupId(), topic.topicId(), result.partitionIndex()), result);
            }
        }
    }

    private static DescribeShareGroupOffsetsResponseTopic withoutOffsets(DescribeShareGroupOffsetsRequestTopic topic) {
        return new DescribeShareGroupOffsetsResponseTopic()
                .setTopicName(topic.topicName())
                .setPartitions(mapEach(
                        topic.partitions(),
                        index -> new DescribeShareGroupOffsetsResponsePartition()
                                .setPartitionIndex(index)
                                .setStartOffset(ShareState.NO_OFFSET)));
    }

    private static DescribeShareGroupOffsetsResponseTopic refusal(
            DescribeShareGroupOffsetsRequestTopic topic, Errors error) {
        var result = withoutOffsets(topic);
        result.partitions().forEach(each -> each.setErrorCode(error.code()).setErrorMessage(error.message()));
        return result;
    }

    private static DescribeShareGroupOffsetsResponseGroup refusal(String groupId, Errors error) {
        return new DescribeShareGroupOffsetsResponseGroup()
                .setGroupId(groupId)
                .setErrorCode(error.code())
                .setErrorMessage(error.message());
    }
}
