package dev.klamm.partition;

import dev.klamm.config.TopicConfig;
import dev.klamm.log.TimestampedOffset;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.producer.ActiveProducer;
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
 * Gives any loop access to this broker's replicas. Each call hops to the loop of the partition's {@link
 * ReplicaManager}, in call order, and completes on the caller's loop. A rejection fails the future with Kafka's
 * exception for it.
 */
public final class Partitions {
    private final List<ReplicaManager> managers;
    private final Supplier<Loop> callerLoop;

    /** The managers are in the order of {@link ReplicaManager#indexOf}. */
    public Partitions(List<ReplicaManager> managers, Supplier<Loop> callerLoop) {
        this.managers = List.copyOf(managers);
        this.callerLoop = callerLoop;
    }

    /** The loop of the calling thread. */
    public Loop callerLoop() {
        return callerLoop.get();
    }

    /** {@code onBytesFree} runs once, as soon as the batch's buffer is no longer needed. */
    public Future<AppendRequest.Result> append(AppendRequest append, Runnable onBytesFree) {
        Loop caller = callerLoop.get();
        ReplicaManager manager = managerOf(append.partition());
        return caller.ask(manager.loop(), () -> {
            Replica replica = manager.find(append.partition());
            if (replica == null) {
                manager.onRefused(append);
                caller.execute(onBytesFree);
                throw manager.errorForAbsent(append.partition()).exception();
            }
            return replica.writer().append(append, () -> caller.execute(onBytesFree));
        });
    }

    /** Completes once the in-sync, fetching followers have reached the offset. Fails if the leadership ends first. */
    public Future<Void> awaitReplicated(TopicPartition partition, long offset) {
        return withReplica(partition, replica -> replica.hwUpdater().awaitReplicated(offset));
    }

    /** Completes once the marker is committed. */
    public Future<Void> appendMarker(TopicPartition partition, int leaderEpoch, TxnMarker marker, long timeoutMs) {
        var append = new AppendRequest(
                partition,
                marker.toBatch(callerLoop.get().wallClockMs()),
                AppendRequest.Acks.ALL,
                timeoutMs,
                new AppendRequest.Marker(leaderEpoch, marker));
        return append(append, () -> {}).mapEmpty();
    }

    /** A setter, since the transaction coordinator is built on this class. Any thread may call this. */
    public void verifyWith(TxnVerifier coordinators) {
        tellEachManager(manager -> manager.verifyWith(coordinators));
    }

    /** Call it before clients can write. The supplier is first used when a topic that validates schemas is written to. */
    public void verifySchemaIdsWith(Supplier<SchemaIdVerifier> registry) {
        tellEachManager(manager -> manager.verifySchemaIdsWith(registry));
    }

    /** Also works on a follower, since an operator may want to compare replicas. */
    public Future<List<ActiveProducer>> activeProducers(TopicPartition partition) {
        return withReplica(partition, replica -> {
            replica.checkEpoch(AppendRequest.ANY_EPOCH);
            return Future.succeededFuture(replica.log().activeProducers());
        });
    }

    /** Reads from the replica, and passes at least one result to the read's watcher. */
    public void read(ReadRequest read) {
        ReplicaManager manager = managerOf(read.partition());
        manager.loop().execute(() -> {
            Replica replica = manager.find(read.partition());
            if (replica == null) {
                read.watcher().onResult(read, ReadRequest.Result.of(manager.errorForAbsent(read.partition())));
            } else {
                replica.reader().read(read);
            }
        });
    }

    public void unwatch(ReadRequest read) {
        ReplicaManager manager = managerOf(read.partition());
        manager.loop().execute(() -> {
            Replica replica = manager.find(read.partition());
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

    /** Gives a follower the response to its fetch. Its buffer is free once the future completes. */
    public Future<LogPosition> onFetched(
            TopicPartition partition, int leaderEpoch, long fetchOffset, FetchOutcome fetched) {
        return withReplica(partition, replica -> replica.onFetched(leaderEpoch, fetchOffset, fetched));
    }

    /** Deletes the records below the offset, or with -1 all committed ones. Returns the low watermark. */
    public Future<Long> deleteRecords(TopicPartition partition, long offset, long timeoutMs) {
        return withManager(partition, manager -> manager.deleteRecords(partition, offset, timeoutMs));
    }

    public Future<List<ReplicaStatus>> status() {
        return fromEachManager(ReplicaManager::status);
    }

    /** The partitions that have files here, whether those could be opened or not. */
    public Future<List<TopicPartition>> stored() {
        return fromEachManager(ReplicaManager::stored);
    }

    private <T> Future<List<T>> fromEachManager(Function<ReplicaManager, List<T>> part) {
        List<Future<List<T>>> parts = withEachManager(manager -> Future.succeededFuture(part.apply(manager)));
        return Future.all(parts)
                .map(all ->
                        parts.stream().flatMap(each -> each.result().stream()).toList());
    }

    /** Stops the matching replicas, and completes once no work on their logs is under way, except on stalled ones. */
    public Future<Void> stopWhere(Predicate<TopicPartition> condition) {
        return Future.all(withEachManager(manager -> manager.stopWhere(condition)))
                .mapEmpty();
    }

    /** Makes each local leader check in ZooKeeper that it still leads. Any thread may call this. */
    public void verifyLeadership() {
        tellEachManager(ReplicaManager::verifyLeadership);
    }

    /** As {@link #verifyLeadership}, for a loop that needs the outcome. */
    public Future<Void> awaitVerifiedLeadership() {
        return Future.all(withEachManager(ReplicaManager::verifyLeadership)).mapEmpty();
    }

    /** Any thread may call this. */
    public void onDirectoryOffline() {
        tellEachManager(ReplicaManager::onDirectoryOffline);
    }

    /** A log directory has stalled, or works again. Any thread may call this. */
    public void onStallsChanged() {
        tellEachManager(ReplicaManager::onStallsChanged);
    }

    public void reconfigure(Map<String, TopicConfig> configsByTopic) {
        tellEachManager(manager -> manager.reconfigure(configsByTopic));
    }

    public <T> Future<T> withReplica(TopicPartition partition, Function<Replica, Future<T>> work) {
        return withManager(partition, manager -> work.apply(manager.require(partition)));
    }

    public <T> Future<T> withManager(TopicPartition partition, Function<ReplicaManager, Future<T>> work) {
        ReplicaManager manager = managerOf(partition);
        return callerLoop.get().ask(manager.loop(), () -> work.apply(manager));
    }

    private <T> List<Future<T>> withEachManager(Function<ReplicaManager, Future<T>> work) {
        Loop caller = callerLoop.get();
        return managers.stream()
                .map(manager -> caller.ask(manager.loop(), () -> work.apply(manager)))
                .toList();
    }

    private void tellEachManager(Consumer<ReplicaManager> task) {
        managers.forEach(manager -> manager.loop().execute(() -> task.accept(manager)));
    }

    /** For a caller that moves to the manager's loop by itself. */
    public ReplicaManager managerOf(TopicPartition partition) {
        return managers.get(ReplicaManager.indexOf(partition, managers.size()));
    }
}
