package dev.klamm.group;

import dev.klamm.capacity.Capacity;
import dev.klamm.capacity.Limit;
import dev.klamm.config.BrokerConfig;
import dev.klamm.config.GroupOverrides;
import dev.klamm.config.Settings;
import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.coordinator.CoordinatorRuntime;
import dev.klamm.coordinator.CoordinatorTopic;
import dev.klamm.coordinator.Now;
import dev.klamm.coordinator.VertxWorkers;
import dev.klamm.group.assignor.AssignableTopics;
import dev.klamm.group.classic.ClassicJoin;
import dev.klamm.group.classic.SyncPhase;
import dev.klamm.group.common.CommittedOffset;
import dev.klamm.group.common.GroupConfig;
import dev.klamm.group.common.GroupContext;
import dev.klamm.group.common.GroupDescription;
import dev.klamm.group.common.GroupLimits;
import dev.klamm.group.common.GroupResult;
import dev.klamm.group.common.JoinRequest;
import dev.klamm.group.common.RequestingMember;
import dev.klamm.group.consumer.ConsumerHeartbeat;
import dev.klamm.group.offsets.FetchedOffsets;
import dev.klamm.group.offsets.ZooKeeperTopicRegistry;
import dev.klamm.loop.BatchingLoop;
import dev.klamm.loop.Loop;
import dev.klamm.metadata.ClusterImage;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.MetadataCache;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.metadata.TopicInfo;
import dev.klamm.metrics.Metrics;
import dev.klamm.partition.TxnMarker;
import dev.klamm.partition.TxnVerification;
import dev.klamm.partition.internal.InternalLogs;
import dev.klamm.protocol.CopyOffsets;
import dev.klamm.share.state.ShareStateStore;
import dev.klamm.zookeeper.ZooKeeperClient;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Coordinates the groups whose partitions of {@code __consumer_offsets} this broker leads. Deploy it before the broker
 * registers. Its methods may be called from any thread, and their futures complete on the caller's loop. A Kafka error
 * is part of the result; only a bug fails a future.
 */
public final class GroupCoordinator extends VerticleBase {
    private final GroupOverrides overrides;
    private final MetadataCache metadata;
    private final InternalLogs logs;
    private final Function<Context, ZooKeeperClient> zooKeeper;
    private final LongPredicate holdsLeaseAt;
    private final Supplier<ShareStateStore> shareStates;
    private final GroupLimits limits;
    private final GroupChanges changes = new GroupChanges();
    private Runnable unsubscribe = () -> {};
    private ClusterImage lastImage = ClusterImage.EMPTY;

    @SuppressWarnings("NullAway.Init") // Made in start, where the event loop is known.
    private CoordinatorRuntime<GroupShard> runtime;

    @SuppressWarnings("NullAway.Init")
    private ZooKeeperTopicRegistry registry;

    @SuppressWarnings("NullAway.Init")
    private Loop loop;

    @SuppressWarnings("NullAway.Init")
    private ZooKeeperClient zooKeeperClient;

    /** {@code holdsLeaseAt} tells whether the controller keeps this broker up to date at that monotonic time. */
    public GroupCoordinator(
            GroupOverrides overrides,
            int brokerId,
            MetadataCache metadata,
            InternalLogs logs,
            Function<Context, ZooKeeperClient> zooKeeper,
            LongPredicate holdsLeaseAt,
            Supplier<ShareStateStore> shareStates) {
        BrokerConfig config = overrides.broker();
        this.overrides = overrides;
        this.metadata = metadata;
        this.logs = logs;
        this.zooKeeper = zooKeeper;
        this.holdsLeaseAt = holdsLeaseAt;
        this.shareStates = shareStates;
        LongSupplier heapBytes = () -> CoordinatorTopic.heapShare(
                metadata.image(), InternalTopic.CONSUMER_OFFSETS, brokerId, Limit.heapBytesForLimits());
        this.limits = new GroupLimits(
                Capacity.of(Limit.GROUPS, config, heapBytes), Capacity.of(Limit.GROUP_BYTES, config, heapBytes));
    }

    public void exportTo(Metrics metrics) {
        metrics.gauge("klamm_groups", "Groups that this broker coordinates.", limits.groups()::used);
        limits.groups().exportTo(metrics);
        limits.bytes().exportTo(metrics);
    }

    @Override
    public Future<?> start() {
        BrokerConfig brokerConfig = overrides.broker();
        var topic = new CoordinatorTopic(
                InternalTopic.CONSUMER_OFFSETS,
                Math.min(
                        brokerConfig.get(Settings.MESSAGE_MAX_BYTES),
                        brokerConfig.get(Settings.OFFSETS_TOPIC_SEGMENT_BYTES)),
                brokerConfig.get(Settings.OFFSETS_COMMIT_TIMEOUT_MS),
                brokerConfig.get(Settings.OFFSETS_LOAD_BUFFER_SIZE));
        GroupConfig config = GroupConfig.of(overrides);
        Supplier<AssignableTopics> topicsNow = AssignableTopics.following(metadata::image);
        loop = BatchingLoop.current();
        zooKeeperClient = zooKeeper.apply(context);
        registry = new ZooKeeperTopicRegistry(loop, zooKeeperClient, metadata, holdsLeaseAt);
        runtime = new CoordinatorRuntime<>(
                loop,
                new VertxWorkers(context),
                logs,
                metadata,
                topic,
                (writer, timers) -> new GroupShard(
                        new GroupContext(
                                config, writer, timers, topicsNow, registry, UUID::randomUUID, limits, shareStates),
                        changes));
        runtime.followLeadership();
        lastImage = metadata.image();
        unsubscribe = metadata.subscribe(this::reportDeletedTopics);
        return Future.succeededFuture();
    }

    @Override
    public Future<?> stop() {
        unsubscribe.run();
        runtime.close();
        registry.close();
        return Future.succeededFuture();
    }

    /** Completes when the join phase of the rebalance ends. */
    public Future<JoinGroupResponseData> join(JoinRequest request) {
        return runIfIdNotEmpty(
                request.groupId(),
                error -> ClassicJoin.refusal(request.memberId(), error),
                (shard, now, reply) -> shard.join(request, now, reply));
    }

    /** Completes once the leader's assignment is stored. A load aborts a rebalance, so the member must rejoin. */
    public Future<SyncGroupResponseData> sync(SyncGroupRequestData request) {
        return runIfIdNotEmpty(
                request.groupId(),
                error -> SyncPhase.refusal(whileLoading(error, Errors.REBALANCE_IN_PROGRESS)),
                (shard, now, reply) -> shard.sync(request, now, reply));
    }

    /** While the shard loads, every heartbeat succeeds unchecked, so that members keep consuming. */
    public Future<Errors> heartbeat(String groupId, RequestingMember caller) {
        return runIfIdNotEmpty(
                groupId,
                error -> whileLoading(error, Errors.NONE),
                (shard, now, reply) -> reply.accept(shard.heartbeat(groupId, caller, now)));
    }

    /** Completes once the state that the response reports is committed. */
    public Future<ConsumerGroupHeartbeatResponseData> heartbeat(ConsumerHeartbeat heartbeat) {
        return run(
                heartbeat.request().groupId(),
                error -> ConsumerHeartbeat.refusal(error, null),
                (shard, now, reply) -> shard.heartbeat(heartbeat, now, reply));
    }

    /** Gives an error code for each member, in order. */
    public Future<GroupResult<List<Errors>>> leave(String groupId, List<MemberIdentity> members) {
        return runIfIdNotEmpty(
                groupId,
                error -> new GroupResult<>(error, List.of()),
                (shard, now, reply) -> shard.leave(groupId, members, now, reply));
    }

    /** Stores all of the offsets or none. */
    public Future<Errors> commit(
            String groupId, RequestingMember caller, Map<TopicPartition, CommittedOffset> offsets) {
        return run(groupId, error -> error, (shard, now, reply) -> shard.commit(groupId, caller, offsets, now, reply));
    }

    /** As {@link #commit}, but the offsets count only once the producer's transaction has committed. */
    public Future<Errors> commitInTransaction(
            String groupId,
            RequestingMember caller,
            TxnVerification producer,
            Map<TopicPartition, CommittedOffset> offsets) {
        if (!CoordinatorRecord.fits(groupId)) {
            return Future.succeededFuture(Errors.INVALID_GROUP_ID);
        }
        return runtime.runInTransaction(
                groupId,
                producer,
                error -> error,
                (shard, now, reply) -> shard.commitInTransaction(groupId, caller, producer, offsets, reply));
    }

    /** Stores a mirror's offsets, as far as the groups here allow it. */
    public Future<CopyOffsets.Response> copy(CopyOffsets.Request request) {
        return loop.call(() -> new OffsetCopyRequest(request, loop, metadata, runtime).serve(zooKeeperClient));
    }

    /** As {@link #offsets}, for OffsetFetch: a KIP-848 member must give its current epoch. */
    public Future<GroupResult<FetchedOffsets>> fetch(
            String groupId, RequestingMember caller, @Nullable List<TopicPartition> partitions) {
        return run(
                groupId,
                error -> new GroupResult<>(error, FetchedOffsets.NONE),
                (shard, now, reply) -> shard.fetchVerified(groupId, caller, partitions, reply));
    }

    /** An entry for each of the partitions, or all committed offsets if {@code partitions} is null. */
    public Future<GroupResult<Map<TopicPartition, CommittedOffset>>> offsets(
            String groupId, @Nullable List<TopicPartition> partitions) {
        return read(groupId, Map.of(), shard -> shard.offsets(groupId, partitions));
    }

    /** Writes a marker to a partition of {@code __consumer_offsets}, and commits or aborts its pending offsets. */
    public Future<Errors> writeMarker(int partition, TxnMarker marker) {
        return runtime.writeMarker(partition, marker);
    }

    public Future<Errors> delete(String groupId) {
        return run(groupId, error -> error, (shard, now, reply) -> shard.delete(groupId, reply));
    }

    /** Gives the partitions whose offsets were kept because members subscribe to their topics. */
    public Future<GroupResult<Set<TopicPartition>>> deleteOffsets(String groupId, Set<TopicPartition> partitions) {
        return runIfIdNotEmpty(
                groupId,
                error -> new GroupResult<>(error, Set.of()),
                (shard, now, reply) -> shard.deleteOffsets(groupId, partitions, reply));
    }

    public Future<GroupResult<GroupDescription>> describe(String groupId) {
        return read(groupId, GroupDescription.ofMissing(groupId), shard -> shard.describe(groupId));
    }

    /** One group with all its offsets. It is in the state {@code DEAD} if there is no such group. */
    public Future<GroupResult<GroupSnapshot>> snapshot(String groupId) {
        var missing = new GroupSnapshot(GroupDescription.ofMissing(groupId), Map.of(), null);
        return read(groupId, missing, shard -> shard.snapshot(groupId));
    }

    /** The epochs and target assignments of a KIP-848 group. */
    public Future<DescribedGroup> describeConsumers(String groupId) {
        return runIfIdNotEmpty(
                groupId,
                error -> ConsumerMembership.describeError(groupId, error, error.message()),
                (shard, now, reply) -> reply.accept(shard.describeConsumers(groupId)));
    }

    /** The groups on this broker. With an error, the list lacks those that are still loading. */
    public Future<GroupResult<List<ListedGroup>>> list() {
        return readAll(GroupShard::list);
    }

    /** The ids of the groups in {@link #list}. */
    public Future<GroupResult<List<String>>> ids() {
        return readAll(GroupShard::ids);
    }

    /** Copies those of the groups that are on this broker and loaded, each with all its offsets. */
    public Future<List<GroupSnapshot>> snapshots(Collection<String> groupIds) {
        ClusterImage image = metadata.image();
        Map<Integer, List<String>> byPartition = new HashMap<>();
        for (String id : groupIds) {
            PartitionInfo partition = CoordinatorTopic.partitionOf(image, InternalTopic.CONSUMER_OFFSETS, id);
            if (partition != null) {
                byPartition
                        .computeIfAbsent(partition.index(), index -> new ArrayList<>())
                        .add(id);
            }
        }
        List<Future<GroupResult<List<GroupSnapshot>>>> parts = byPartition.values().stream()
                .map(ids -> read(ids.get(0), List.<GroupSnapshot>of(), shard -> shard.snapshots(ids)))
                .toList();
        return Future.all(parts)
                .map(all -> parts.stream()
                        .flatMap(part -> part.result().value().stream())
                        .toList());
    }

    /** The groups that are active or have changed since the last call; all on the first call. For one caller only. */
    public Future<List<GroupActivity>> takeChanges() {
        return loop.call(() -> {
            if (changes.follow()) {
                runtime.tellAll(GroupShard::reportAllAsChanged);
            }
            // tellAll queues a task of its own, so queue this one behind it.
            return loop.call(() -> Future.succeededFuture(changes.take(Now.on(loop))));
        });
    }

    /** Runs on the thread that updates the metadata, which owns {@link #lastImage}. A recreated topic counts too. */
    private void reportDeletedTopics(ClusterImage image) {
        Map<String, Uuid> oldIds = new HashMap<>();
        for (TopicInfo before : lastImage.topics()) {
            TopicInfo after = image.topic(before.name());
            if (after == null || !(before.id().equals(after.id()) || before.id().equals(Uuid.ZERO_UUID))) {
                oldIds.put(before.name(), before.id());
            }
        }
        lastImage = image;
        if (!oldIds.isEmpty()) {
            runtime.tellAll(shard -> shard.onTopicsDeleted(oldIds, Now.on(loop)));
        }
    }

    private <T> Future<GroupResult<T>> read(String groupId, T empty, Function<GroupShard, T> query) {
        return run(
                groupId,
                error -> new GroupResult<>(error, empty),
                (shard, now, reply) -> reply.accept(GroupResult.of(query.apply(shard))));
    }

    private <T> Future<GroupResult<List<T>>> readAll(Function<GroupShard, List<T>> query) {
        return runtime.<GroupResult<List<T>>>runOnAll(
                        error -> new GroupResult<>(error, List.of()),
                        (shard, now, reply) -> reply.accept(GroupResult.of(query.apply(shard))))
                .map(parts -> new GroupResult<>(
                        parts.stream().allMatch(part -> part.error() == Errors.NONE)
                                ? Errors.NONE
                                : Errors.COORDINATOR_LOAD_IN_PROGRESS,
                        parts.stream().flatMap(part -> part.value().stream()).toList()));
    }

    /** As {@link #run}, but rejects the empty group id. Offset requests allow it, since old clients use it. */
    private <R> Future<R> runIfIdNotEmpty(
            String groupId, Function<Errors, R> refusal, CoordinatorRuntime.Operation<GroupShard, R> operation) {
        return groupId.isEmpty()
                ? Future.succeededFuture(refusal.apply(Errors.INVALID_GROUP_ID))
                : run(groupId, refusal, operation);
    }

    <R> Future<R> run(
            String groupId, Function<Errors, R> refusal, CoordinatorRuntime.Operation<GroupShard, R> operation) {
        return CoordinatorRecord.fits(groupId)
                ? runtime.run(groupId, refusal, operation)
                : Future.succeededFuture(refusal.apply(Errors.INVALID_GROUP_ID));
    }

    private static Errors whileLoading(Errors error, Errors instead) {
        return error == Errors.COORDINATOR_LOAD_IN_PROGRESS ? instead : error;
    }
}
