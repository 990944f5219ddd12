package dev.klamm.partition;

import dev.klamm.log.CommittedSlice;
import dev.klamm.log.Log;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.io.LogSlice;
import dev.klamm.log.segment.AbortedTransaction;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.metadata.BrokerInfo;
import dev.klamm.partition.isr.FollowerProgress;
import dev.klamm.partition.isr.Leadership;
import dev.klamm.partition.throttle.ByteRateThrottle;
import dev.klamm.partition.throttle.ReplicationThrottles;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Serves one replica's fetches, and wakes those that wait. */
final class ReplicaReader {
    private final Replica replica;
    private final ReplicaContext context;
    private final Map<ReadRequest.Watcher, ReadRequest> watchingConsumers = new LinkedHashMap<>();
    private final Map<ReadRequest.Watcher, ReadRequest> watchingFollowers = new LinkedHashMap<>();
    private final List<Runnable> observers = new ArrayList<>(0);
    /** Counts wake-ups, so that a read that waited for the disk can tell whether it missed one. */
    private int wakeUps;

    ReplicaReader(Replica replica, ReplicaContext context) {
        this.replica = replica;
        this.context = context;
    }

    void read(ReadRequest read) {
        unwatch(read.watcher());
        try {
            serve(read);
        } catch (RuntimeException e) {
            refuse(read, e);
        }
    }

    private void refuse(ReadRequest read, Throwable cause) {
        read.watcher().onResult(read, ReadRequest.Result.of(Errors.forException(replica.asRefusal(cause))));
    }

    void unwatch(ReadRequest.Watcher watcher) {
        watchingConsumers.remove(watcher);
        watchingFollowers.remove(watcher);
    }

    /** The observer runs whenever consumers are woken. It must not change the replica, or its observers. */
    void observe(Runnable observer) {
        observers.add(observer);
    }

    void stopObserving(Runnable observer) {
        observers.remove(observer);
    }

    void wakeConsumers() {
        observers.forEach(Runnable::run);
        wake(watchingConsumers);
    }

    void wakeFollowers() {
        wake(watchingFollowers);
    }

    private void wake(Map<ReadRequest.Watcher, ReadRequest> watching) {
        wakeUps++;
        if (!watching.isEmpty()) {
            List<ReadRequest> reads = List.copyOf(watching.values());
            watching.clear();
            for (ReadRequest read : reads) {
                if (read.watcher().isWaiting()) {
                    read(read);
                } else {
                    read.watcher().onStale(read);
                }
            }
        }
    }

    private void serve(ReadRequest read) {
        ReadRequest.Reader reader = read.reader();
        if (!read.topicId().equals(Uuid.ZERO_UUID) && !read.topicId().equals(log().topicId())) {
            throw Errors.INCONSISTENT_TOPIC_ID.exception();
        }
        replica.checkEpoch(read.leaderEpoch());
        Leadership leadership = replica.leadership();
        if (leadership == null && !(reader.mayReadFollower() && replica.isFollowing())) {
            throw Errors.NOT_LEADER_OR_FOLLOWER.exception();
        }
        FollowerProgress follower = reader.isFollower() && leadership != null ? followerOf(read, leadership) : null;
        ReplicaTiering tiering = replica.tiering();
        if (tiering != null && leadership != null && tryServeFromRemoteTier(tiering, read)) {
            return;
        }
        EpochEnd diverging = divergence(read);
        if (diverging != null) {
            read.watcher().onResult(read, noRecords(diverging, -1, true));
            return;
        }
        if (read.offset() < log().startOffset() || read.offset() > log().endOffset()) {
            // A consumer resets its position on OFFSET_OUT_OF_RANGE, so only the leader may return that error.
            throw (leadership == null ? Errors.NOT_LEADER_OR_FOLLOWER : Errors.OFFSET_OUT_OF_RANGE).exception();
        }
        if (leadership != null && follower != null) {
            replica.guard()
                    .run(() -> replica.hwUpdater()
                            .onFollowerFetch(leadership, follower, reader.brokerEpoch(), read.offset()));
            replica.checkEpoch(AppendRequest.ANY_EPOCH);
            follower.onStartOffset(read.followerStartOffset());
            serveFollower(read, leadership.isr().contains(follower.id()));
            return;
        }
        int sameRackFollower = leadership == null ? -1 : followerInRack(read, leadership);
        if (sameRackFollower >= 0) {
            read.watcher().onResult(read, noRecords(null, sameRackFollower, true));
        } else {
            readUpTo(visibleEnd(reader), read, read.offset(), false);
        }
    }

    /** Returns whether the read was handled here. Throws if a follower must skip to the remote tier's end. */
    private boolean tryServeFromRemoteTier(ReplicaTiering tiering, ReadRequest read) {
        if (read.reader().isFollower()) {
            if (tiering.mustSkipAhead(read)) {
                throw Errors.OFFSET_MOVED_TO_TIERED_STORAGE.exception();
            }
            return false;
        }
        if (tiering.isRemote(read.offset())) {
            readRemotely(tiering.remote(), read);
            return true;
        }
        if (tiering.isInGap(read.offset())) {
            readUpTo(visibleEnd(read.reader()), read, log().startOffset(), true);
            return true;
        }
        return false;
    }

    /** If the records are not cached, first gives an empty result, so that the fetch's other partitions do not wait. */
    private void readRemotely(RemoteLog remote, ReadRequest read) {
        if (read.maxBytes() < 0) {
            read.watcher().onResult(read, noRecords(null, -1, true));
            return;
        }
        Future<CommittedSlice> reading = remote.read(read.offset(), read.maxBytes());
        if (!reading.isComplete()) {
            read.watcher().onResult(read, noRecords(null, -1, true));
        }
        reading.onComplete((found, failure) -> read.watcher()
                .onResult(
                        read,
                        failure == null ? foundCommitted(found) : ReadRequest.Result.of(Errors.forException(failure))));
    }

    private void serveFollower(ReadRequest read, boolean inSync) {
        if (!inSync && read.offset() < log().purgedOffset() && !log().damage().isEmpty()) {
            // The follower might discard its log to copy this one, and with it the records that this one lacks.
            throw Errors.KAFKA_STORAGE_ERROR.exception();
        }
        ReplicationThrottles.Side throttles = context.throttles().leader();
        if (inSync || read.offset() >= log().highWatermark() || !throttles.covers(log().partition())) {
            // A session does not repeat an idle partition, but a follower outside the ISR needs another fetch to join.
            readUpTo(log().endOffset(), read, read.offset(), !inSync);
            return;
        }
        ByteRateThrottle throttle = throttles.throttle();
        if (read.maxBytes() < 0 || throttle.waitMs(context.loop().nowMs()) > 0) {
            read.watcher().onResult(read, noRecords(null, -1, true));
        } else {
            deliver(
                    read,
                    log().read(read.offset(), log().endOffset(), throttle.limit(read.maxBytes())),
                    slice -> found(slice, List.of(), throttle));
        }
    }

    /** The last stable offset moves only with the high watermark or the start offset, and both wake consumers. */
    private long visibleEnd(ReadRequest.Reader reader) {
        if (reader.readCommitted()) {
            return log().lastStableOffset();
        }
        return reader.replicaId() == ReadRequest.Reader.DEBUGGER ? log().endOffset() : log().highWatermark();
    }

    private static FollowerProgress followerOf(ReadRequest read, Leadership leadership) {
        FollowerProgress follower = leadership.follower(read.reader().replicaId());
        if (follower == null) {
            throw (read.leaderEpoch() >= 0 ? Errors.UNKNOWN_LEADER_EPOCH : Errors.NOT_LEADER_OR_FOLLOWER).exception();
        }
        long brokerEpoch = read.reader().brokerEpoch();
        if (brokerEpoch != BrokerIdentity.NO_EPOCH && brokerEpoch < follower.brokerEpoch()) {
            throw Errors.NOT_LEADER_OR_FOLLOWER.exception(); // The fetch is from an earlier incarnation.
        }
        return follower;
    }

    private @Nullable EpochEnd divergence(ReadRequest read) {
        if (read.lastFetchedEpoch() < 0 || read.offset() < log().startOffset()) {
            return null;
        }
        EpochEnd shared = log().endOf(read.lastFetchedEpoch());
        if (shared.equals(EpochEnd.UNKNOWN)) {
            throw Errors.OFFSET_OUT_OF_RANGE.exception();
        }
        return shared.epoch() < read.lastFetchedEpoch() || shared.endOffset() < read.offset() ? shared : null;
    }

    private int followerInRack(ReadRequest read, Leadership leadership) {
        String rack = read.reader().rack();
        if (!context.settings().rackAwareReads()
                || rack.isEmpty()
                || isInRack(context.self().id(), rack)) {
            return -1;
        }
        return leadership.followers().stream()
                .filter(follower -> leadership.isr().contains(follower.id()) && isInRack(follower.id(), rack))
                .filter(follower -> follower.startOffset() <= read.offset() && follower.endOffset() >= read.offset())
                .max(Comparator.comparingLong(FollowerProgress::endOffset))
                .map(FollowerProgress::id)
                .orElse(-1);
    }

    private boolean isInRack(int brokerId, String rack) {
        BrokerInfo broker = context.metadata().image().broker(brokerId);
        return broker != null && rack.equals(broker.rack());
    }

    private void readUpTo(long limitOffset, ReadRequest read, long offset, boolean askAgain) {
        boolean hasRecords = offset < limitOffset;
        if (!hasRecords || read.maxBytes() < 0) {
            read.watcher().onResult(read, noRecords(null, -1, askAgain || hasRecords));
            watch(read);
            return;
        }
        if (read.reader().readCommitted()) {
            deliver(read, log().readCommitted(offset, limitOffset, read.maxBytes()), this::foundCommitted);
        } else {
            deliver(read, log().read(offset, limitOffset, read.maxBytes()), slice -> found(slice, List.of(), null));
        }
    }

    private <T> void deliver(ReadRequest read, Future<@Nullable T> reading, Function<T, ReadRequest.Result> toResult) {
        int wakeUpsBefore = wakeUps;
        int resignations = replica.resignations();
        replica.diskWaiters()
                .await(reading, late -> toResult.apply(late).release())
                .onComplete((slice, failure) -> {
                    if (failure instanceof OffsetOutOfRangeException && replica.tiering() != null) {
                        read(read); // The segment may still be in the remote tier.
                        return;
                    }
                    if (failure != null) {
                        refuse(read, failure);
                        return;
                    }
                    ReadRequest.Result result = slice == null ? noRecords(null, -1, true) : toResult.apply(slice);
                    if (replica.resignations() != resignations) {
                        result.release();
                        read(read);
                        return;
                    }
                    read.watcher().onResult(read, result);
                    if (slice == null || read.reader().wantsMore()) {
                        if (wakeUps == wakeUpsBefore) {
                            watch(read);
                        } else {
                            read.watcher().onStale(read);
                        }
                    }
                });
    }

    private void watch(ReadRequest read) {
        (read.reader().isFollower() ? watchingFollowers : watchingConsumers).put(read.watcher(), read);
    }

    private ReadRequest.Result foundCommitted(CommittedSlice committed) {
        return found(committed.slice(), committed.aborted(), null);
    }

    private ReadRequest.Result found(
            LogSlice slice, List<AbortedTransaction> aborted, @Nullable ByteRateThrottle throttle) {
        return new ReadRequest.Result(
                Errors.NONE,
                log().highWatermark(),
                log().lastStableOffset(),
                replica.startOffset(),
                log().firstRetriableOffset(),
                log().purgedOffset(),
                slice,
                aborted,
                null,
                -1,
                true,
                throttle);
    }

    private ReadRequest.Result noRecords(@Nullable EpochEnd diverging, int preferredReplica, boolean askAgain) {
        return new ReadRequest.Result(
                Errors.NONE,
                log().highWatermark(),
                log().lastStableOffset(),
                replica.startOffset(),
                log().firstRetriableOffset(),
                log().purgedOffset(),
                null,
                List.of(),
                diverging,
                preferredReplica,
                askAgain,
                null);
    }

    private Log log() {
        return replica.log();
    }
}
