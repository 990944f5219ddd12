package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.filtered;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNullElse;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.group.GroupCoordinator;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.offsets.FetchedOffsets;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;

/** Every requested partition is listed, with offset -1 and no error where nothing is committed. */
record OffsetFetchHandler(GroupCoordinator coordinator, MetadataCache metadata)
        implements ApiHandler<OffsetFetchRequestData, OffsetFetchResponseData> {
    private static final short FIRST_WITH_GROUP_ERROR = 2;
    private static final short FIRST_BATCHED_VERSION = 8;
    private static final short FIRST_WITH_TOPIC_IDS = 10;

    /** Requires Describe on the group and on each topic. A request for all offsets gets only the visible ones. */
    @Override
    public Future<OffsetFetchResponseData> authorize(
            OffsetFetchRequestData request, AccessContext<OffsetFetchRequestData, OffsetFetchResponseData> access) {
        return access.version() < FIRST_BATCHED_VERSION
                ? authorizeOneGroup(request, access)
                : authorizeBatch(request, access);
    }

    private static Future<OffsetFetchResponseData> authorizeOneGroup(
            OffsetFetchRequestData request, AccessContext<OffsetFetchRequestData, OffsetFetchResponseData> access) {
        Errors groupError = access.checkGroup(DESCRIBE, request.groupId());
        if (groupError != Errors.NONE && (access.version() >= FIRST_WITH_GROUP_ERROR || request.topics() == null)) {
            return succeededFuture(new OffsetFetchResponseData().setErrorCode(groupError.code()));
        }
        List<OffsetFetchResponseTopic> refused = request.topics() == null
                ? List.of()
                : removeRefused(
                        request.topics(),
                        topic -> groupError != Errors.NONE ? groupError : access.checkTopic(DESCRIBE, topic.name()),
                        (topic, error) -> new OffsetFetchResponseTopic()
                                .setName(topic.name())
                                .setPartitions(mapEach(
                                        topic.partitionIndexes(),
                                        index -> new OffsetFetchResponsePartition()
                                                .setPartitionIndex(index)
                                                .setCommittedOffset(-1)
                                                .setErrorCode(error.code()))));
        return (groupError != Errors.NONE ? succeededFuture(new OffsetFetchResponseData()) : access.proceed(request))
                .map(response -> response.setTopics(concat(
                        filtered(response.topics(), topic -> access.isVisible(TOPIC, topic.name())), refused)));
    }

    /** Matches results to groups by position, since a request may name a group twice. */
    private static Future<OffsetFetchResponseData> authorizeBatch(
            OffsetFetchRequestData request, AccessContext<OffsetFetchRequestData, OffsetFetchResponseData> access) {
        var refusedGroups = removeRefused(
                request.groups(),
                group -> access.checkGroup(DESCRIBE, group.groupId()),
                (group, error) -> new OffsetFetchResponseGroup()
                        .setGroupId(group.groupId())
                        .setErrorCode(error.code()));
        List<List<OffsetFetchResponseTopics>> refusedTopics =
                mapEach(request.groups(), group -> refuseTopics(group, access));
        return access.proceed(request).map(response -> {
            for (int i = 0; i < refusedTopics.size(); i++) {
                OffsetFetchResponseGroup group = response.groups().get(i);
                if (group.errorCode() == 0) {
                    group.setTopics(concat(
                            filtered(group.topics(), topic -> access.isVisible(TOPIC, topic.name())),
                            refusedTopics.get(i)));
                }
            }
            return response.setGroups(concat(response.groups(), refusedGroups));
        });
    }

    private static List<OffsetFetchResponseTopics> refuseTopics(
            OffsetFetchRequestGroup group, AccessContext<?, ?> access) {
        boolean byId = access.version() >= FIRST_WITH_TOPIC_IDS;
        return group.topics() == null
                ? List.of()
                : removeRefused(
                        group.topics(),
                        topic -> access.checkTopic(DESCRIBE, access.topicName(byId, topic.name(), topic.topicId())),
                        OffsetFetchHandler::refusal);
    }

    @Override
    public Future<OffsetFetchResponseData> handle(OffsetFetchRequestData request, RequestContext context) {
        short version = context.version();
        if (version >= FIRST_BATCHED_VERSION) {
            boolean byId = version >= FIRST_WITH_TOPIC_IDS;
            return Future.all(mapEach(request.groups(), group -> fetch(group, request.requireStable(), byId)))
                    .map(groups -> new OffsetFetchResponseData().setGroups(groups.list()));
        }
        OffsetFetchRequestGroup only = toBatched(request);
        return fetch(only, request.requireStable(), false).map(result -> {
            if (version < FIRST_WITH_GROUP_ERROR && result.errorCode() != 0 && only.topics() != null) {
                only.topics().forEach(topic -> result.topics().add(refusal(topic, Errors.forCode(result.errorCode()))));
            }
            return toUnbatched(result);
        });
    }

    /** A null list of topics asks for all that are committed. */
    private Future<OffsetFetchResponseGroup> fetch(OffsetFetchRequestGroup group, boolean stableOnly, boolean byId) {
        ClusterImage image = metadata.image();
        List<OffsetFetchResponseTopics> unknown = new ArrayList<>();
        List<TopicPartition> partitions = new ArrayList<>();
        for (OffsetFetchRequestTopics asked : requireNonNullElse(group.topics(), List.<OffsetFetchRequestTopics>of())) {
            TopicInfo identified = byId ? image.topic(asked.topicId()) : null;
            if (byId && identified == null) {
                unknown.add(refusal(asked, Errors.UNKNOWN_TOPIC_ID));
            } else {
                String name = identified == null ? asked.name() : identified.name();
                asked.partitionIndexes().forEach(index -> partitions.add(new TopicPartition(name, index)));
            }
        }
        var caller = new RequestingMember(requireNonNullElse(group.memberId(), ""), null, group.memberEpoch());
        return coordinator
                .fetch(group.groupId(), caller, group.topics() == null ? null : partitions)
                .map(fetched -> {
                    var result = new OffsetFetchResponseGroup()
                            .setGroupId(group.groupId())
                            .setErrorCode(fetched.error().code());
                    rowsByTopic(fetched.value(), stableOnly).forEach((name, rows) -> {
                        TopicInfo topic = image.topic(name);
                        if (topic != null || !byId) {
                            Uuid id = topic == null ? Uuid.ZERO_UUID : topic.id();
                            result.topics()
                                    .add(new OffsetFetchResponseTopics()
                                            .setName(name)
                                            .setTopicId(id)
                                            .setPartitions(rows));
                        }
                    });
                    if (fetched.error() == Errors.NONE) {
                        result.topics().addAll(unknown);
                    }
                    return result;
                });
    }

    private static Map<String, List<OffsetFetchResponsePartitions>> rowsByTopic(
            FetchedOffsets offsets, boolean stableOnly) {
        Map<String, List<OffsetFetchResponsePartitions>> rows = new LinkedHashMap<>();
        offsets.committed().forEach((partition, committed) -> {
            var row = stableOnly && offsets.unstable().contains(partition)
                    ? row(partition.partition(), CommittedOffset.NONE, Errors.UNSTABLE_OFFSET_COMMIT)
                    : row(partition.partition(), committed, Errors.NONE);
            rows.computeIfAbsent(partition.topic(), name -> new ArrayList<>()).add(row);
        });
        return rows;
    }

    private static OffsetFetchResponsePartitions row(int index, CommittedOffset committed, Errors error) {
        return new OffsetFetchResponsePartitions()
                .setPartitionIndex(index)
                .setCommittedOffset(committed.offset())
                .setCommittedLeaderEpoch(committed.leaderEpoch())
                .setMetadata(committed.metadata())
                .setErrorCode(error.code());
    }

    private static OffsetFetchResponseTopics refusal(OffsetFetchRequestTopics asked, Errors error) {
        return new OffsetFetchResponseTopics()
                .setName(asked.name())
                .setTopicId(asked.topicId())
                .setPartitions(mapEach(asked.partitionIndexes(), index -> row(index, CommittedOffset.NONE, error)));
    }

    private static OffsetFetchRequestGroup toBatched(OffsetFetchRequestData request) {
        var group = new OffsetFetchRequestGroup().setGroupId(request.groupId());
        if (request.topics() == null) {
            return group.setTopics(null);
        }
        return group.setTopics(mapEach(
                request.topics(),
                topic -> new OffsetFetchRequestTopics()
                        .setName(topic.name())
                        .setPartitionIndexes(topic.partitionIndexes())));
    }

    private static OffsetFetchResponseData toUnbatched(OffsetFetchResponseGroup group) {
        var response = new OffsetFetchResponseData().setErrorCode(group.errorCode());
        for (OffsetFetchResponseTopics topic : group.topics()) {
            List<OffsetFetchResponsePartition> rows = topic.partitions().stream()
                    .map(row -> new OffsetFetchResponsePartition()
                            .setPartitionIndex(row.partitionIndex())
                            .setCommittedOffset(row.committedOffset())
                            .setCommittedLeaderEpoch(row.committedLeaderEpoch())
                            .setMetadata(row.metadata())
                            .setErrorCode(row.errorCode()))
                    .toList();
            response.topics()
                    .add(new OffsetFetchResponseTopic().setName(topic.name()).setPartitions(rows));
        }
        return response;
    }
}
