package dev.klamm.dashboard.resources;

import static java.util.stream.Collectors.groupingBy;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.dashboard.client.OffsetClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpError;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.ops.CompactedTopics;
import dev.klamm.ops.OffsetRange;
import dev.klamm.ops.PartitionLists;
import dev.klamm.protocol.Apis;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Creates and deletes topics, adds partitions, and deletes records. A change of metadata is answered only once it is in
 * this broker's metadata cache, so that the next page shows it.
 */
record TopicChangeRoutes(Context context, MetadataCache metadata, ClusterClient client) {
    private static final int CREATE_VERSION = 7;
    private static final int DELETE_VERSION = 5;
    private static final int CREATE_PARTITIONS_VERSION = 3;
    private static final int DELETE_RECORDS_VERSION = 2;
    private static final long HIGH_WATERMARK = -1;
    private static final int USE_BROKER_DEFAULT = -1;
    private static final long METADATA_TIMEOUT_MS = 5000;

    private record NewTopic(
            String name,
            @Nullable Integer partitions,
            @Nullable Integer replicationFactor,
            @Nullable Map<String, String> settings,
            @Nullable Boolean validateOnly) {}

    private record Created(String name, int partitions, int replicationFactor) {}

    private record MorePartitions(int count, @Nullable String confirm) {}

    private record RecordDeletion(
            @Nullable String confirm,
            @Nullable Integer partition,
            @Nullable String beforeOffset) {}

    /** It counts offsets, so transaction markers and what compaction has removed are among them. */
    private record Deleted(long deletedRecords) {}

    List<Route> routes() {
        return List.of(
                Route.create("/topics", RouteAccess.CREATE_TOPIC, this::create),
                Route.action("/topics/{topic}/partitions", RouteAccess.ALTER_TOPIC, this::addPartitions),
                Route.post("/topics/{topic}/records/delete", RouteAccess.DELETE_TOPIC, this::deleteRecords),
                Route.delete("/topics/{topic}", RouteAccess.DELETE_TOPIC, this::delete));
    }

    private Future<Created> create(HttpCall call) {
        NewTopic body = call.body(NewTopic.class);
        boolean validateOnly = Boolean.TRUE.equals(body.validateOnly());
        call.caller().requireToCreate(body.name());
        call.addAuditSubject("Topic:" + body.name() + (validateOnly ? " (only validated)" : ""));
        var topic = new CreatableTopic()
                .setName(body.name())
                .setNumPartitions(
                        HttpCall.positive("partitions", body.partitions(), Integer.MAX_VALUE, USE_BROKER_DEFAULT))
                .setReplicationFactor((short) HttpCall.positive(
                        "replicationFactor", body.replicationFactor(), Short.MAX_VALUE, USE_BROKER_DEFAULT));
        if (body.settings() != null) {
            body.settings()
                    .forEach((name, value) -> topic.configs()
                            .add(new CreatableTopicConfig().setName(name).setValue(value)));
        }
        var request = new CreateTopicsRequestData()
                .setTimeoutMs(ClusterClient.ACTION_TIMEOUT_MS)
                .setValidateOnly(validateOnly);
        request.topics().add(topic);
        return client.sendChange(client.controller(), Apis.CREATE_TOPICS, CREATE_VERSION, request)
                .compose(response -> {
                    CreatableTopicResult result = response.topics().iterator().next();
                    // The message about a name collision would reveal the other topic's name.
                    boolean revealsTopic = result.errorCode() == Errors.INVALID_TOPIC_EXCEPTION.code()
                            && !call.caller().seesEveryTopic();
                    KafkaErrors.check(
                            result.errorCode(),
                            revealsTopic
                                    ? "The name is not valid, or differs from another only in dots and underscores."
                                    : result.errorMessage());
                    return awaitMetadata(image -> validateOnly || image.topic(body.name()) != null)
                            .map(new Created(result.name(), result.numPartitions(), result.replicationFactor()));
                });
    }

    private Future<?> addPartitions(HttpCall call) {
        MorePartitions body = call.body(MorePartitions.class);
        String name = requireConfirmedUserTopic(call.text("topic"), body.confirm());
        var request = new CreatePartitionsRequestData().setTimeoutMs(ClusterClient.ACTION_TIMEOUT_MS);
        request.topics()
                .add(new CreatePartitionsTopic()
                        .setName(name)
                        .setCount(body.count())
                        .setAssignments(null));
        return client.sendChange(client.controller(), Apis.CREATE_PARTITIONS, CREATE_PARTITIONS_VERSION, request)
                .compose(response -> {
                    response.results().forEach(result -> KafkaErrors.check(result.errorCode(), result.errorMessage()));
                    return awaitMetadata(image -> image.partition(name, body.count() - 1) != null);
                });
    }

    private Future<Deleted> deleteRecords(HttpCall call) {
        RecordDeletion body = call.body(RecordDeletion.class);
        String name = requireConfirmedUserTopic(call.text("topic"), body.confirm());
        long before =
                body.beforeOffset() == null ? HIGH_WATERMARK : HttpCall.offset("beforeOffset", body.beforeOffset());
        List<Integer> indexes = body.partition() == null && before == HIGH_WATERMARK
                ? null
                : List.of(HttpCall.required("partition", body.partition()));
        List<TopicPartition> partitions = client.partitions(name, indexes);
        return new OffsetClient(client).ranges(partitions).compose(ranges -> {
            partitions.forEach(partition -> requireWithin(partition, ranges.get(partition), before));
            List<Future<Long>> counts = partitions.stream().collect(groupingBy(client::leader)).entrySet().stream()
                    .map(led -> deleteRecordsOn(led.getKey(), led.getValue(), before, ranges))
                    .toList();
            return Future.join(counts)
                    .map(all -> new Deleted(
                            counts.stream().mapToLong(Future::result).sum()));
        });
    }

    private static void requireWithin(TopicPartition partition, @Nullable OffsetRange range, long before) {
        if (range == null) {
            throw HttpError.unavailable("Nothing was deleted: no leader answers for " + partition + ".");
        } else if (before > range.end()) {
            throw HttpError.badRequest(
                    "Nothing was deleted: offset " + before + " lies beyond " + partition + ".",
                    "Give an offset from " + range.start() + " to " + range.end() + ".");
        }
    }

    /** Returns by how much the start offsets have moved from those in {@code ranges}. */
    private Future<Long> deleteRecordsOn(
            int leader, List<TopicPartition> partitions, long before, Map<TopicPartition, OffsetRange> ranges) {
        var request = new DeleteRecordsRequestData()
                .setTimeoutMs(ClusterClient.ACTION_TIMEOUT_MS)
                .setTopics(PartitionLists.byTopic(
                        partitions,
                        id -> new DeleteRecordsPartition()
                                .setPartitionIndex(id.partition())
                                .setOffset(before),
                        (topic, entries) ->
                                new DeleteRecordsTopic().setName(topic).setPartitions(entries)));
        return client.sendChange(leader, Apis.DELETE_RECORDS, DELETE_RECORDS_VERSION, request)
                .map(response -> {
                    var topic = response.topics().iterator().next();
                    long deleted = 0;
                    for (var result : topic.partitions()) {
                        if (result.errorCode() == Errors.POLICY_VIOLATION.code()) {
                            throw HttpError.badRequest(CompactedTopics.refusal(topic.name()), CompactedTopics.FIX);
                        }
                        KafkaErrors.check(result.errorCode());
                        var partition = new TopicPartition(topic.name(), result.partitionIndex());
                        long start =
                                Objects.requireNonNull(ranges.get(partition)).start();
                        deleted += Math.max(0, result.lowWatermark() - start);
                    }
                    return deleted;
                });
    }

    private Future<?> delete(HttpCall call) {
        String name = requireConfirmedUserTopic(call.text("topic"), call.find("confirm"));
        var request = new DeleteTopicsRequestData()
                .setTopicNames(List.of(name))
                .setTimeoutMs(ClusterClient.ACTION_TIMEOUT_MS);
        return client.sendChange(client.controller(), Apis.DELETE_TOPICS, DELETE_VERSION, request)
                .compose(response -> {
                    response.responses()
                            .forEach(result -> KafkaErrors.check(result.errorCode(), result.errorMessage()));
                    return awaitMetadata(image -> image.topic(name) == null);
                });
    }

    private String requireConfirmedUserTopic(String topic, @Nullable String confirmation) {
        if (TopicInfo.isInternal(client.topic(topic).name())) {
            throw HttpError.badRequest(topic + " holds the brokers' own state.", "Leave it to them.");
        }
        HttpCall.requireConfirmation(confirmation, topic);
        return topic;
    }

    private Future<Boolean> awaitMetadata(Predicate<ClusterImage> known) {
        return metadata.await(context, known, METADATA_TIMEOUT_MS);
    }
}
