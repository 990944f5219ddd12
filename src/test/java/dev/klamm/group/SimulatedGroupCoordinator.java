package dev.klamm.group;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.GroupOverrides;
import dev.klamm.coordinator.CoordinatorRuntime;
import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.common.GroupConfig;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupLimits;
import dev.klamm.group.common.TopicRegistry;
import dev.klamm.group.share.ShareHeartbeat;
import dev.klamm.log.io.BlockingExecutor;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.partition.internal.InternalLogs;
import dev.klamm.share.state.ShareStateStore;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The product's group shards on a simulated loop, with the requests of share groups. */
public final class SimulatedGroupCoordinator {
    private final CoordinatorRuntime<GroupShard> runtime;

    public SimulatedGroupCoordinator(
            Loop loop,
            BlockingExecutor workers,
            InternalLogs logs,
            MetadataCache metadata,
            TopicRegistry registry,
            GroupOverrides settings,
            ShareStateStore states) {
        BrokerConfig config = settings.broker();
        var limits = new GroupLimits(
                Capacity.of(Limit.GROUPS, config, () -> 1L << 30),
                Capacity.of(Limit.GROUP_BYTES, config, () -> 1L << 30));
        Supplier<AssignableTopics> topics = AssignableTopics.following(metadata::image);
        runtime = new CoordinatorRuntime<>(
                loop,
                workers,
                logs,
                metadata,
                new CoordinatorTopic(InternalTopic.CONSUMER_OFFSETS, 1 << 20, 600, 1 << 20),
                (writer, timers) -> new GroupShard(
                        new GroupContext(
                                GroupConfig.of(settings),
                                writer,
                                timers,
                                topics,
                                registry,
                                UUID::randomUUID,
                                limits,
                                () -> states),
                        new GroupChanges()));
        runtime.followLeadership();
    }

    public Future<ShareGroupHeartbeatResponseData> heartbeat(ShareGroupHeartbeatRequestData request) {
        return runtime.run(
                request.groupId(),
                error -> ShareHeartbeat.refusal(error, error.message()),
                (shard, now, reply) -> new ShareGroupRequests(shard, now)
                        .heartbeat(new ShareHeartbeat(request, "simulation", "/"), reply));
    }

    public Future<Errors> alterOffsets(AlterShareGroupOffsetsRequestData request) {
        return runtime.run(
                request.groupId(),
                error -> error,
                (shard, now, reply) -> new ShareGroupRequests(shard, now)
                        .alterOffsets(request, response -> reply.accept(Errors.forCode(response.errorCode()))));
    }

    public Future<Errors> delete(String groupId) {
        return runtime.run(groupId, error -> error, (shard, now, reply) -> shard.delete(groupId, reply));
    }

    /** What a mirror asks of the group's shard once it has cut the topic's partitions at these offsets. */
    public Future<Errors> rewind(String groupId, String topic, List<Long> ends) {
        var rewinds = Map.of(topic, new OffsetCopyRules.Rewind(Long.MAX_VALUE, ends));
        return runtime.run(groupId, error -> error, (shard, now, reply) -> shard.rewind(rewinds, reply));
    }
}
