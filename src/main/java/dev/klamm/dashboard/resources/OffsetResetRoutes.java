package dev.klamm.dashboard.resources;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;

import dev.klamm.dashboard.client.ClusterClient;
import dev.klamm.dashboard.client.KafkaErrors;
import dev.klamm.dashboard.client.OffsetClient;
import dev.klamm.http.HttpCall;
import dev.klamm.http.HttpCaller;
import dev.klamm.http.HttpError;
import dev.klamm.http.Route;
import dev.klamm.http.RouteAccess;
import dev.klamm.monitor.ClusterMonitor;
import dev.klamm.monitor.GroupReport;
import dev.klamm.ops.OffsetPosition;
import dev.klamm.ops.OffsetPosition.Anchor;
import dev.klamm.ops.OffsetRange;
import dev.klamm.ops.PartitionLists;
import dev.klamm.protocol.Apis;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestPartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.jspecify.annotations.Nullable;

/** Resets a group's offsets in two steps: a preview, and then a commit of exactly the offsets that it showed. */
record OffsetResetRoutes(ClusterMonitor monitor, ClusterClient client, OffsetClient offsets) {
    private static final int COMMIT_VERSION = 8;
    private static final int ALTER_SHARE_VERSION = 0;

    private enum Target {
        START,
        END,
        TIME,
        OFFSET,
        SHIFT
    }

    private record Query(
            Target to,
            @Nullable String topic,
            @Nullable List<Integer> partitions,
            @Nullable Long timeMs,
            @Nullable String offset,
            @Nullable Long shift) {
        OffsetPosition position() {
            return switch (to) {
                case START -> OffsetPosition.START;
                case END -> OffsetPosition.END;
                case OFFSET -> new OffsetPosition(Anchor.OFFSET, HttpCall.offset("offset", offset));
                case SHIFT -> new OffsetPosition(Anchor.SHIFT, HttpCall.required("shift", shift));
                case TIME -> new OffsetPosition(Anchor.TIME, HttpCall.required("timeMs", timeMs));
            };
        }
    }

    private record Change(
            String topic,
            int partition,
            @Nullable String currentOffset,
            String offset,
            @Nullable Long change,
            @Nullable Long lagAfter) {}

    private record Preview(
            List<Change> changes,
            long replayed,
            long skipped,
            @Nullable Problem blocker) {
        static Preview of(List<Change> changes, @Nullable Problem blocker) {
            long replayed = 0;
            long skipped = 0;
            for (Change change : changes) {
                long step = Objects.requireNonNullElse(change.change(), 0L);
                replayed += Math.max(0, -step);
                skipped += Math.max(0, step);
            }
            return new Preview(changes, replayed, skipped, blocker);
        }
    }

    private record Reset(@Nullable String confirm, List<Change> changes) {}

    private record Done(int partitions) {}

    List<Route> routes() {
        return List.of(
                Route.post("/group/reset-preview", RouteAccess.DESCRIBE_GROUP, this::preview),
                Route.post("/group/reset", RouteAccess.COMMIT_OFFSETS, this::reset));
    }

    private Future<Preview> preview(HttpCall call) {
        Query query = call.body(Query.class);
        call.caller().requireOnTopic(DESCRIBE, query.topic());
        return GroupRoutes.detail(monitor, client, call.text("id")).compose(group -> {
            Map<TopicPartition, Long> current = new LinkedHashMap<>();
            for (GroupReport.Position position : group.positions()) {
                if (position.committedOffset() != null && call.caller().seesTopic(position.topic())) {
                    current.put(
                            new TopicPartition(position.topic(), position.partition()),
                            Long.valueOf(position.committedOffset()));
                }
            }
            List<TopicPartition> chosen = query.topic() == null && query.partitions() == null
                    ? allRead(group.group(), query, current.keySet(), call.caller())
                    : client.partitions(HttpCall.required("topic", query.topic()), query.partitions());
            Problem blocker = group.group().members() > 0 ? Problem.of(KafkaErrors.groupHasMembers()) : null;
            Future<Map<TopicPartition, Long>> bases = query.to() == Target.TIME
                    ? offsets.after(chosen, HttpCall.required("timeMs", query.timeMs()))
                    : Future.succeededFuture(current);
            return bases.compose(base -> offsets.ranges(chosen).map(ranges -> {
                List<Change> changes = chosen.stream()
                        .map(id -> change(query, id, current.get(id), base.get(id), ranges.get(id)))
                        .toList();
                return Preview.of(changes, blocker);
            }));
        });
    }

    /** Every partition of the topics that the group reads. A shift applies only where there is an offset. */
    private List<TopicPartition> allRead(
            GroupReport group, Query query, Set<TopicPartition> committed, HttpCaller caller) {
        if (query.to() == Target.SHIFT) {
            return List.copyOf(committed);
        }
        return group.topics().stream()
                .map(GroupReport.TopicLag::name)
                .filter(topic -> caller.seesTopic(topic) && client.image().topic(topic) != null)
                .flatMap(topic -> client.partitions(topic, null).stream())
                .toList();
    }

    private Future<Done> reset(HttpCall call) {
        String id = call.text("id");
        Reset reset = call.body(Reset.class);
        HttpCall.requireConfirmation(reset.confirm(), id);
        Map<TopicPartition, Long> targets = new HashMap<>();
        for (Change change : reset.changes()) {
            call.caller().requireOnTopic(READ, change.topic());
            List<TopicPartition> named = client.partitions(change.topic(), List.of(change.partition()));
            targets.put(named.get(0), HttpCall.offset("offset", change.offset()));
        }
        // A coordinator that does not report its groups runs Kafka 3.9, or is away.
        return monitor.group(client.coordinator(id), id)
                .map(found -> found.detail() != null && found.detail().group().isShareGroup())
                .otherwise(false)
                .compose(isShareGroup -> isShareGroup ? alterStartOffsets(id, targets) : commit(id, targets));
    }

    private Future<Done> alterStartOffsets(String id, Map<TopicPartition, Long> targets) {
        var request = new AlterShareGroupOffsetsRequestData().setGroupId(id);
        request.topics()
                .addAll(PartitionLists.byTopic(
                        targets.keySet(),
                        partition -> new AlterShareGroupOffsetsRequestPartition()
                                .setPartitionIndex(partition.partition())
                                .setStartOffset(requireNonNull(targets.get(partition))),
                        (topic, entries) -> new AlterShareGroupOffsetsRequestTopic()
                                .setTopicName(topic)
                                .setPartitions(entries)));
        return client.sendChange(client.coordinator(id), Apis.ALTER_SHARE_GROUP_OFFSETS, ALTER_SHARE_VERSION, request)
                .map(response -> {
                    KafkaErrors.check(response.errorCode(), response.errorMessage());
                    response.responses().stream()
                            .flatMap(topic -> topic.partitions().stream())
                            .forEach(each -> KafkaErrors.check(each.errorCode(), each.errorMessage()));
                    return new Done(targets.size());
                });
    }

    private Future<Done> commit(String id, Map<TopicPartition, Long> targets) {
        var request = new OffsetCommitRequestData()
                .setGroupId(id)
                .setTopics(PartitionLists.byTopic(
                        targets.keySet(),
                        partition -> new OffsetCommitRequestPartition()
                                .setPartitionIndex(partition.partition())
                                .setCommittedOffset(requireNonNull(targets.get(partition))),
                        (topic, entries) ->
                                new OffsetCommitRequestTopic().setName(topic).setPartitions(entries)));
        return client.sendChange(client.coordinator(id), Apis.OFFSET_COMMIT, COMMIT_VERSION, request)
                .map(response -> {
                    response.topics()
                            .forEach(topic ->
                                    topic.partitions().forEach(partition -> KafkaErrors.check(partition.errorCode())));
                    return new Done(targets.size());
                });
    }

    /** One partition's row of the preview. {@link OffsetPosition#resolve} explains {@code base}. */
    private static Change change(
            Query query,
            TopicPartition partition,
            @Nullable Long current,
            @Nullable Long base,
            @Nullable OffsetRange range) {
        OffsetPosition position = query.position();
        if (position.anchor() == Anchor.SHIFT && base == null) {
            throw HttpError.badRequest(
                    "The group has no offset in " + partition + " to shift from.", "Leave that partition out.");
        }
        if (range == null || (position.anchor() == Anchor.TIME && base == null)) {
            throw HttpError.unavailable("No leader answers for " + partition + ".");
        }
        long offset = position.resolve(range, Objects.requireNonNullElse(base, 0L));
        return new Change(
                partition.topic(),
                partition.partition(),
                current == null ? null : current.toString(),
                Long.toString(offset),
                current == null ? null : offset - range.clamp(current),
                range.lagOf(offset));
    }
}
