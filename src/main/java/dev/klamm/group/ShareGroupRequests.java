package dev.klamm.group;

import dev.klamm.coordinator.Now;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.share.ShareGroup;
import dev.klamm.group.share.ShareGroupDescriptions;
import dev.klamm.group.share.ShareHeartbeat;
import dev.klamm.group.share.ShareHeartbeatExchange;
import dev.klamm.group.share.ShareOffsetChanges;
import dev.klamm.share.state.ShareKey;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Routes the requests of share groups within one shard. */
record ShareGroupRequests(GroupShard shard, Now now) {
    void heartbeat(ShareHeartbeat heartbeat, Consumer<ShareGroupHeartbeatResponseData> reply) {
        find(
                heartbeat.request().groupId(),
                heartbeat.joins(),
                (error, message) -> reply.accept(ShareHeartbeat.refusal(error, message)),
                group -> new ShareHeartbeatExchange(group, heartbeat, now).run(reply));
    }

    void describe(String groupId, Consumer<DescribedGroup> reply) {
        find(
                groupId,
                false,
                (error, message) -> reply.accept(ShareGroupDescriptions.refusal(groupId, error, message)),
                group -> reply.accept(ShareGroupDescriptions.of(group)));
    }

    /** A group that is missing, or of another type, has none. */
    void partitions(String groupId, Consumer<GroupResult<Map<String, List<ShareKey>>>> reply) {
        find(
                groupId,
                false,
                (error, message) -> reply.accept(
                        new GroupResult<>(error == Errors.GROUP_ID_NOT_FOUND ? Errors.NONE : error, Map.of())),
                group -> reply.accept(GroupResult.of(group.partitions())));
    }

    void alterOffsets(AlterShareGroupOffsetsRequestData request, Consumer<AlterShareGroupOffsetsResponseData> reply) {
        find(
                request.groupId(),
                true,
                (error, message) -> reply.accept(ShareOffsetChanges.refuseAlter(error, message)),
                group -> group.offsets().alter(request, reply));
    }

    void deleteOffsets(
            DeleteShareGroupOffsetsRequestData request, Consumer<DeleteShareGroupOffsetsResponseData> reply) {
        find(
                request.groupId(),
                false,
                (error, message) -> reply.accept(ShareOffsetChanges.refuseDelete(error, message)),
                group -> group.offsets().delete(request, reply));
    }

    /** A share group never takes over the id of another group, not even of an empty one. */
    private void find(String groupId, boolean creates, BiConsumer<Errors, String> reject, Consumer<ShareGroup> action) {
        if (creates && !shard.has(groupId)) {
            shard.findOrStart(
                    groupId, ShareGroup.class, host -> shard.shareGroups().create(host, now), reject, action);
        } else {
            shard.find(groupId, ShareGroup.class, reject, action);
        }
    }
}
