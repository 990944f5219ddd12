package dev.klamm.api.group;

import static dev.klamm.api.access.ItemLists.concat;
import static dev.klamm.api.access.ItemLists.filtered;
import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static dev.klamm.api.group.OffsetFetchHandler.FIRST_WITH_GROUP_ERROR;
import static dev.klamm.api.group.OffsetFetchHandler.FIRST_WITH_TOPIC_IDS;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;

/** OffsetFetch needs Describe on the group, and on each topic. A request for all offsets gets the visible ones. */
final class OffsetFetchAuthorization {
    private OffsetFetchAuthorization() {}

    static Future<OffsetFetchResponseData> authorizeOneGroup(
            OffsetFetchRequestData request, AccessContext<OffsetFetchRequestData, OffsetFetchResponseData> access) {
        Errors whole = access.checkGroup(DESCRIBE, request.groupId());
        if (whole != Errors.NONE && (access.version() >= FIRST_WITH_GROUP_ERROR || request.topics() == null)) {
            return succeededFuture(new OffsetFetchResponseData().setErrorCode(whole.code()));
        }
        List<OffsetFetchResponseTopic> refused = request.topics() == null
                ? List.of()
                : removeRefused(
                        request.topics(),
                        topic -> whole != Errors.NONE ? whole : access.checkTopic(DESCRIBE, topic.name()),
                        (topic, error) -> new OffsetFetchResponseTopic()
                                .setName(topic.name())
                                .setPartitions(mapEach(
                                        topic.partitionIndexes(),
                                        index -> new OffsetFetchResponsePartition()
                                                .setPartitionIndex(index)
                                                .setCommittedOffset(-1)
                                                .setErrorCode(error.code()))));
        return (whole != Errors.NONE ? succeededFuture(new OffsetFetchResponseData()) : access.proceed(request))
                .map(response -> response.setTopics(concat(
                        filtered(response.topics(), topic -> access.isVisible(TOPIC, topic.name())), refused)));
    }

    /** Matches results to groups by position, since a request may name a group twice. */
    static Future<OffsetFetchResponseData> authorizeBatch(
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
                        (topic, error) -> new OffsetFetchResponseTopics()
                                .setName(topic.name())
                                .setTopicId(topic.topicId())
                                .setPartitions(mapEach(
                                        topic.partitionIndexes(),
                                        index -> new OffsetFetchResponsePartitions()
                                                .setPartitionIndex(index)
                                                .setCommittedOffset(-1)
                                                .setErrorCode(error.code()))));
    }
}
