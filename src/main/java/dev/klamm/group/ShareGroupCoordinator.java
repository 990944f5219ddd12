package dev.klamm.group;

import static io.vertx.core.Future.succeededFuture;

import dev.klamm.group.common.GroupResult;
import dev.klamm.group.share.ShareGroupDescriptions;
import dev.klamm.group.share.ShareHeartbeat;
import dev.klamm.group.share.ShareOffsetChanges;
import dev.klamm.share.state.ShareKey;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The requests of share groups, on the terms of the {@link GroupCoordinator} that serves them. */
public final class ShareGroupCoordinator {
    private final GroupCoordinator coordinator;

    public ShareGroupCoordinator(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    /** Completes once the state that the response reports is committed. */
    public Future<ShareGroupHeartbeatResponseData> heartbeat(ShareHeartbeat heartbeat) {
        String fault = heartbeat.validationError();
        return fault != null
                ? succeededFuture(ShareHeartbeat.refusal(Errors.INVALID_REQUEST, fault))
                : run(
                        heartbeat.request().groupId(),
                        ShareHeartbeat::refusal,
                        (requests, reply) -> requests.heartbeat(heartbeat, reply));
    }

    public Future<DescribedGroup> describe(String groupId) {
        return run(
                groupId,
                (error, message) -> ShareGroupDescriptions.refusal(groupId, error, message),
                (requests, reply) -> requests.describe(groupId, reply));
    }

    /** The share partitions in which the group has state, by the name of their topic. */
    public Future<GroupResult<Map<String, List<ShareKey>>>> partitions(String groupId) {
        return coordinator.run(
                groupId,
                error -> new GroupResult<>(error, Map.of()),
                (shard, now, reply) -> new ShareGroupRequests(shard, now).partitions(groupId, reply));
    }

    /** Creates the group if it is missing. Completes once the share coordinators have the new state. */
    public Future<AlterShareGroupOffsetsResponseData> alterOffsets(AlterShareGroupOffsetsRequestData request) {
        return run(
                request.groupId(),
                ShareOffsetChanges::refuseAlter,
                (requests, reply) -> requests.alterOffsets(request, reply));
    }

    public Future<DeleteShareGroupOffsetsResponseData> deleteOffsets(DeleteShareGroupOffsetsRequestData request) {
        return run(
                request.groupId(),
                ShareOffsetChanges::refuseDelete,
                (requests, reply) -> requests.deleteOffsets(request, reply));
    }

    private <R> Future<R> run(
            String groupId,
            BiFunction<Errors, String, R> refusal,
            BiConsumer<ShareGroupRequests, Consumer<R>> operation) {
        return groupId.isEmpty()
                ? succeededFuture(refusal.apply(Errors.INVALID_GROUP_ID, "The group id must not be empty."))
                : coordinator.run(
                        groupId,
                        error -> refusal.apply(error, error.message()),
                        (shard, now, reply) -> operation.accept(new ShareGroupRequests(shard, now), reply));
    }
}
