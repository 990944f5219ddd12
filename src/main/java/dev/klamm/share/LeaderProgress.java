package dev.klamm.share;

import static dev.klamm.protocol.ShareProgress.UNKNOWN;

import dev.klamm.partition.LeaderLog;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.Replica;
import dev.klamm.partition.ReplicaManager;
import dev.klamm.protocol.ShareProgress;
import dev.klamm.protocol.ShareProgress.Delivery;
import dev.klamm.protocol.ShareProgress.Partition;
import dev.klamm.protocol.ShareProgress.Records;
import dev.klamm.protocol.ShareProgress.State;
import dev.klamm.share.state.ShareKey;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicIdPartition;

/** Adds what this broker knows as a leader to the progress of a share group. Any loop may call it. It loads nothing. */
public final class LeaderProgress {
    private final Partitions partitions;
    private final SharePartitions shares;
    private final Map<ReplicaManager, OldestRecordTimes> oldest = new ConcurrentHashMap<>();

    public LeaderProgress(Partitions partitions, SharePartitions shares) {
        this.partitions = partitions;
        this.shares = shares;
    }

    public Future<ShareProgress.Response> complete(ShareProgress.Complete request) {
        List<Future<Partition>> parts = request.partitions().stream()
                .map(asked ->
                        partitions.withManager(asked.id(), replicas -> complete(request.groupId(), asked, replicas)))
                .toList();
        return Future.join(parts)
                .transform(all -> Future.succeededFuture(ShareProgress.Response.of(parts.stream()
                        .filter(Future::succeeded)
                        .map(Future::result)
                        .toList())));
    }

    private Future<Partition> complete(String groupId, Partition asked, ReplicaManager replicas) {
        Replica replica = LeaderLog.requireLeader(replicas, new TopicIdPartition(asked.topicId(), asked.id()));
        var key = new ShareKey(groupId, asked.topicId(), asked.index());
        State stored = asked.state();
        // A loaded state is newer than the stored one, unless an operator has replaced that.
        var loaded = shares.managerOf(asked.id())
                .statusOf(key)
                .filter(status -> stored.failure() != null || status.stateEpoch() == stored.epoch());
        State state = loaded.map(status -> stateOf(status, stored)).orElse(stored);
        Delivery delivery = loaded.map(LeaderProgress::deliveryOf).orElse(Delivery.NOT_LOADED);
        long logStart = replica.startOffset();
        long end = replica.log().highWatermark();
        long first = Math.max(state.startOffset(), logStart);
        Future<Long> oldestMs = state.startOffset() == UNKNOWN || first >= end
                ? Future.succeededFuture(UNKNOWN)
                : oldest.computeIfAbsent(replicas, any -> new OldestRecordTimes(replicas.loop()))
                        .at(key, replica, first);
        return oldestMs.map(timeMs -> new Partition(
                asked.topic(), asked.topicId(), asked.index(), state, new Records(logStart, end, timeMs), delivery));
    }

    private static State stateOf(SharePartitionStatus status, State stored) {
        return new State(
                status.stateEpoch(),
                status.startOffset(),
                status.finished(),
                status.totals().redelivered(),
                status.totals().deadLettered(),
                false,
                status.stateFailure() == null ? stored.failure() : status.stateFailure());
    }

    private static Delivery deliveryOf(SharePartitionStatus status) {
        return new Delivery(
                status.inFlight(),
                status.awaitingDeadLetter(),
                status.windowFull(),
                status.exhausted(),
                status.deletedUndelivered(),
                status.deadLetterFailure());
    }
}
