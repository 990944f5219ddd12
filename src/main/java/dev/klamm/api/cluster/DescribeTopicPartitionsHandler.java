package dev.klamm.api.cluster;

import static dev.klamm.api.access.ItemLists.mapEach;
import static dev.klamm.api.access.ItemLists.removeRefused;
import static io.vertx.core.Future.succeededFuture;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;

import dev.klamm.api.access.AccessContext;
import dev.klamm.api.access.ApiHandler;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.network.RequestContext;
import dev.klamm.security.acl.OperationBits;
import io.vertx.core.Future;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.Cursor;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponsePartition;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** Describes topics a page of partitions at a time, in the order of their names. No names means all topics. */
record DescribeTopicPartitionsHandler(MetadataCache metadata, int maxPartitionsPerPage)
        implements ApiHandler<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData> {
    /** Passes on exactly the authorized topics, because a page's cursor could otherwise name a hidden one. */
    @Override
    public Future<DescribeTopicPartitionsResponseData> authorize(
            DescribeTopicPartitionsRequestData request,
            AccessContext<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData> access) {
        if (!request.topics().isEmpty()) {
            return authorizeNamed(request, request.topics().stream().map(TopicRequest::name), access);
        }
        return ListenerClusterView.of(metadata, access.context().connection())
                .compose(view -> authorizeNamed(
                        request,
                        view.image().topics().stream()
                                .map(TopicInfo::name)
                                .filter(name -> access.isVisible(TOPIC, name)),
                        access));
    }

    private static Future<DescribeTopicPartitionsResponseData> authorizeNamed(
            DescribeTopicPartitionsRequestData request,
            Stream<String> wanted,
            AccessContext<DescribeTopicPartitionsRequestData, DescribeTopicPartitionsResponseData> access) {
        var names = wanted.collect(Collectors.toCollection(TreeSet::new));
        var cursor = request.cursor();
        boolean cursorIsValid = cursor != null
                && cursor.partitionIndex() >= 0
                && (request.topics().isEmpty() || names.contains(cursor.topicName()));
        if (cursor != null && cursorIsValid) {
            names.headSet(cursor.topicName()).clear();
        }
        List<DescribeTopicPartitionsResponseTopic> refused = removeRefused(
                names,
                name -> access.checkTopic(DESCRIBE, name),
                (name, error) ->
                        new DescribeTopicPartitionsResponseTopic().setName(name).setErrorCode(error.code()));
        if (cursor != null && cursorIsValid && !names.contains(cursor.topicName())) {
            request.setCursor(null);
        }
        Future<DescribeTopicPartitionsResponseData> page = names.isEmpty()
                ? succeededFuture(new DescribeTopicPartitionsResponseData())
                : access.proceed(request.setTopics(mapEach(names, name -> new TopicRequest().setName(name))));
        return page.map(response -> {
            response.topics().stream()
                    .filter(topic -> topic.errorCode() != Errors.INVALID_REQUEST.code())
                    .forEach(topic ->
                            topic.setTopicAuthorizedOperations(access.rights().operationsOn(TOPIC, topic.name())));
            response.topics().addAll(refused);
            return response;
        });
    }

    @Override
    public Future<DescribeTopicPartitionsResponseData> handle(
            DescribeTopicPartitionsRequestData request, RequestContext context) {
        return ListenerClusterView.of(metadata, context.connection()).map(view -> respond(view, request));
    }

    private DescribeTopicPartitionsResponseData respond(
            ListenerClusterView view, DescribeTopicPartitionsRequestData request) {
        var names = new TreeSet<String>();
        request.topics().forEach(topic -> names.add(topic.name()));
        var cursor = request.cursor();
        if (cursor != null
                && (cursor.partitionIndex() < 0 || !(names.isEmpty() || names.contains(cursor.topicName())))) {
            var refusal = new DescribeTopicPartitionsResponseData();
            names.forEach(name -> addEntry(refusal, name)
                    .setErrorCode(Errors.INVALID_REQUEST.code())
                    .setTopicAuthorizedOperations(Integer.MIN_VALUE));
            return refusal;
        }
        if (names.isEmpty()) {
            view.image().topics().forEach(topic -> names.add(topic.name()));
        }
        int limit = Math.max(1, Math.min(maxPartitionsPerPage, request.responsePartitionLimit()));
        return cursor == null
                ? page(view, names, "", 0, limit)
                : page(view, names, cursor.topicName(), cursor.partitionIndex(), limit);
    }

    private static DescribeTopicPartitionsResponseData page(
            ListenerClusterView view, SortedSet<String> names, String firstName, int firstIndex, int limit) {
        var response = new DescribeTopicPartitionsResponseData();
        int partitionsLeft = limit;
        for (String name : names.tailSet(firstName)) {
            if (partitionsLeft == 0) {
                return response.setNextCursor(new Cursor().setTopicName(name));
            }
            DescribeTopicPartitionsResponseTopic entry = addEntry(response, name);
            TopicInfo topic = view.image().topic(name);
            if (topic == null) {
                entry.setErrorCode(view.errorForMissingTopic(name).code());
                continue;
            }
            entry.setTopicId(topic.id());
            int from = name.equals(firstName) ? firstIndex : 0;
            for (PartitionInfo partition : topic.partitions().tailMap(from).values()) {
                if (partitionsLeft == 0) {
                    return response.setNextCursor(
                            new Cursor().setTopicName(name).setPartitionIndex(partition.index()));
                }
                entry.partitions().add(describe(view, partition));
                partitionsLeft--;
            }
        }
        return response;
    }

    private static DescribeTopicPartitionsResponseTopic addEntry(
            DescribeTopicPartitionsResponseData response, String name) {
        var entry = new DescribeTopicPartitionsResponseTopic()
                .setName(name)
                .setIsInternal(TopicInfo.isInternal(name))
                .setTopicAuthorizedOperations(OperationBits.ON_TOPIC);
        response.topics().add(entry);
        return entry;
    }

    /** UpdateMetadata does not carry the ELR. Its lists are empty rather than null, on which the Java client fails. */
    private static DescribeTopicPartitionsResponsePartition describe(
            ListenerClusterView view, PartitionInfo partition) {
        return new DescribeTopicPartitionsResponsePartition()
                .setPartitionIndex(partition.index())
                .setLeaderId(view.reachableLeader(partition))
                .setLeaderEpoch(partition.leaderEpoch())
                .setReplicaNodes(partition.replicas())
                .setIsrNodes(partition.isr())
                .setOfflineReplicas(partition.offlineReplicas())
                .setEligibleLeaderReplicas(List.of())
                .setLastKnownElr(List.of());
    }
}
