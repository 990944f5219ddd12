package dev.klamm.partition;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.ActiveProducer;
import dev.klamm.log.EpochEnd;
import dev.klamm.log.TimestampedOffset;
import dev.klamm.loop.Loop;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/**
 * The way to this broker's replicas from any loop. Each call hops to the shard that owns the partition, in the order of
 * the calls, and completes on the caller's loop. A refusal fails the future with Kafka's exception for it.
 */
public final class Partitions {
    private final List<Shard> shards;
    private final Supplier<Loop> callerLoop;

    /** The shards are in the order of {@link Shard#indexOf}. */
    public Partitions(List<Shard> shards, Supplier<Loop> callerLoop) {
        this.shards = List.copyOf(shards);
        this.callerLoop = callerLoop;
    }

    /** The loop of the calling thread. */
    public Loop callerLoop() {
        return callerLoop.get();
    }

    /** {@code onBytesFree} runs once, as soon as the batch's buffer is no longer needed. */
    public Future<Append.Result> append(Append append, Runnable onBytesFree) {
        Loop caller = callerLoop.get();
        Shard shard = shardOf(append.partition());
        return caller.ask(shard.loop(), () -> {
            Replica replica = shard.find(append.partition());
            if (replica == null) {
                shard.onRefused(append);
                caller.execute(onBytesFree);
                throw shard.errorForAbsent(append.partition()).exception();
            }
            return replica.writer().append(append, () -> caller.execute(onBytesFree));
        });
    }

    /** Ends once the followers that set the producers' pace have reached the offset, or this broker no longer leads. */
    public Future<Void> awaitReplicated(TopicPartition partition, long offset) {
        return withReplica(partition, replica -> replica.committer().awaitReplicated(offset));
    }

    /** Completes once the marker is committed. */
    public Future<Void> appendMarker(TopicPartition partition, int leaderEpoch, Marker marker, long timeoutMs) {
        var append = new Append(
                partition,
                marker.toBatch(callerLoop.get().wallClockMs()),
                Append.Acks.ALL,
                timeoutMs,
                new Append.End(leaderEpoch, marker));
        return append(append, () -> {}).mapEmpty();
    }

    /** The coordinators are built on the partitions, so they come later. Any thread may call this. */
    public void confirmWith(Confirmer coordinators) {
        tellEachShard(shard -> shard.confirmWith(coordinators));
    }

    /** Followers answer too, since an operator may want to compare replicas. */
    public Future<List<ActiveProducer>> activeProducers(TopicPartition partition) {
        return withReplica(partition, replica -> {
            replica.checkEpoch(Append.ANY_EPOCH);
            return Future.succeededFuture(replica.log().activeProducers());
        });
    }

    /** The read's watcher gets one result for sure, and may get more. */
    public void read(Read read) {
        Shard shard = shardOf(read.partition());
        shard.loop().execute(() -> {
            Replica replica = shard.find(read.partition());
            if (replica == null) {
                read.watcher().onResult(read, Read.Result.of(shard.errorForAbsent(read.partition())));
            } else {
                replica.reader().read(read);
            }
        });
    }

    public void unwatch(Read read) {
        Shard shard = shardOf(read.partition());
        shard.loop().execute(() -> {
            Replica replica = shard.find(read.partition());
            if (replica != null) {
                replica.reader().unwatch(read.watcher());
            }
        });
    }

    /** The timestamp may be one of the constants in {@link OffsetLookups}. */
    public Future<TimestampedOffset> offsetByTime(
            TopicPartition partition, int replicaId, int leaderEpoch, long timestampMs, boolean readCommitted) {
        return withReplica(
                partition,
                replica -> OffsetLookups.byTime(replica, replicaId, leaderEpoch, timestampMs, readCommitted));
    }

    public Future<EpochEnd> offsetByEpoch(TopicPartition partition, int replicaId, int leaderEpoch, int wantedEpoch) {
        return withReplica(
                partition,
                replica -> Future.succeededFuture(OffsetLookups.byEpoch(replica, replicaId, leaderEpoch, wantedEpoch)));
    }

    /** Applies what the leader of this epoch answered to a fetch from that offset. Its buffer is free once the future completes. */
    public Future<LogPosition> onFetched(TopicPartition partition, int leaderEpoch, long fetchOffset, Fetched fetched) {
        return withReplica(partition, replica -> replica.onFetched(leaderEpoch, fetchOffset, fetched));
    }

    /** Deletes the records below the offset, or with -1 all committed ones. Gives the live replicas' lowest start. */
    public Future<Long> deleteRecords(TopicPartition partition, long offset, long timeoutMs) {
        return withShard(partition, shard -> shard.deleteRecords(partition, offset, timeoutMs));
    }

    public Future<List<ReplicaStatus>> status() {
        return fromEachShard(Shard::status);
    }

    /** The partitions that have files here, whether those could be opened or not. */
    Future<List<TopicPartition>> stored() {
        return fromEachShard(Shard::stored);
    }

    private <T> Future<List<T>> fromEachShard(Function<Shard, List<T>> part) {
        List<Future<List<T>>> parts = withEachShard(shard -> Future.succeededFuture(part.apply(shard)));
        return Future.all(parts)
                .map(all ->
                        parts.stream().flatMap(each -> each.result().stream()).toList());
    }

    /** Completes once the stopped replicas' logs are left alone. */
    public Future<Void> stopWhere(Predicate<TopicPartition> condition) {
        return Future.all(withEachShard(shard -> shard.stopWhere(condition))).mapEmpty();
    }

    /** Has every leader check with ZooKeeper that it still is one. Any thread may call this. */
    public void verifyLeadership() {
        tellEachShard(Shard::verifyLeadership);
    }

    /** As {@link #verifyLeadership}, for a loop that needs the outcome. */
    public Future<Void> awaitVerifiedLeadership() {
        return Future.all(withEachShard(Shard::verifyLeadership)).mapEmpty();
    }

    /** Any thread may call this. */
    public void onDirectoryOffline() {
        tellEachShard(Shard::onDirectoryOffline);
    }

    /** A log directory has stalled, or works again. Any thread may call this. */
    public void onStallsChanged() {
        tellEachShard(Shard::onStallsChanged);
    }

    void reconfigure(Map<String, TopicConfig> configsByTopic) {
        tellEachShard(shard -> shard.reconfigure(configsByTopic));
    }

    <T> Future<T> withReplica(TopicPartition partition, Function<Replica, Future<T>> work) {
        return withShard(partition, shard -> work.apply(shard.require(partition)));
    }

    <T> Future<T> withShard(TopicPartition partition, Function<Shard, Future<T>> work) {
        Shard shard = shardOf(partition);
        return callerLoop.get().ask(shard.loop(), () -> work.apply(shard));
    }

    private <T> List<Future<T>> withEachShard(Function<Shard, Future<T>> work) {
        Loop caller = callerLoop.get();
        return shards.stream()
                .map(shard -> caller.ask(shard.loop(), () -> work.apply(shard)))
                .toList();
    }

    private void tellEachShard(Consumer<Shard> order) {
        shards.forEach(shard -> shard.loop().execute(() -> order.accept(shard)));
    }

    private Shard shardOf(TopicPartition partition) {
        return shards.get(Shard.indexOf(partition, shards.size()));
    }
}
