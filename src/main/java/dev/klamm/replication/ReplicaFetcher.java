package dev.klamm.replication;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.log.producer.LeaderOffsets;
import dev.klamm.loop.Backoff;
import dev.klamm.loop.FaultLog;
import dev.klamm.loop.GuardedLoop;
import dev.klamm.loop.Loop;
import dev.klamm.loop.UnexpectedErrors;
import dev.klamm.metadata.BrokerIdentity;
import dev.klamm.partition.BrokerContext;
import dev.klamm.partition.FetchOutcome;
import dev.klamm.partition.OffsetLookups;
import dev.klamm.partition.Partitions;
import dev.klamm.partition.throttle.ReplicationThrottles;
import dev.klamm.peer.Peer;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.FetchTags;
import dev.klamm.protocol.ReadReplica;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replicates partitions from one leader, in rounds: fetch, let the replicas apply the response, fetch again. */
final class ReplicaFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaFetcher.class);
    private static final FaultLog UNEXPECTED = new FaultLog(LOG);
    private static final short FETCH_VERSION = 17;
    private static final short LIST_OFFSETS_VERSION = 9;
    /** How long a new partition waits for the fetch in flight, before that fetch is abandoned. */
    private static final long NEW_PARTITION_WAIT_MS = 20;
    /** A flapping connection is logged as one fault, which ends after this long without a failure. */
    private static final long RECOVERED_AFTER_MS = 5_000;

    /** A throttled partition checks this often whether the rate was raised. */
    private static final long MAX_THROTTLE_PAUSE_MS = 500;

    /** Short, since in a failover a follower often gets its LeaderAndIsr a moment before the new leader does. */
    private static final int FIRST_BACKOFF_MS = 5;

    private final int leaderId;
    private final GuardedLoop loop;
    private final BrokerIdentity self;
    private final int minBytes;
    private final int responseMaxBytes;
    private final int maxWaitMs;
    private final int maxBackoffMs;
    private final int timeoutMs;
    private final ReplicationThrottles.Side throttles;
    private final Partitions partitions;
    private final Supplier<Peer> connect;
    private final FollowerFetchSession session;
    private final FaultLog faults;
    private final Map<TopicPartition, FollowedPartition> followed = new HashMap<>();

    /** The partitions that stay out of the fetch until their {@code retryAtMs}, after a failure or for the throttle. */
    private final Set<FollowedPartition> delayed = new LinkedHashSet<>();

    /** The partitions that lack committed records, and so are not in sync. Only they can be throttled. */
    private final Set<FollowedPartition> lagging = new LinkedHashSet<>();

    private Peer peer;
    /** The fetch in flight. A response to any other is discarded. */
    private @Nullable FetchRequestData inFlight;

    private boolean applying;
    private Loop.@Nullable Timer nextRound;
    /** Whether {@link #nextRound} was brought forward for a new partition. */
    private boolean earlyRoundScheduled;

    private int failuresInARow;
    private long failedAtMs;

    ReplicaFetcher(int leaderId, Loop loop, BrokerContext broker, Partitions partitions, Supplier<Peer> connect) {
        BrokerConfig config = broker.config();
        this.leaderId = leaderId;
        this.loop = new GuardedLoop(loop, this::onUnexpected);
        this.faults = new FaultLog(LOG, loop::nowMs, FaultLog.FAILOVER_MS);
        this.self = broker.self();
        this.minBytes = config.get(Settings.REPLICA_FETCH_MIN_BYTES);
        this.responseMaxBytes = config.get(Settings.REPLICA_FETCH_RESPONSE_MAX_BYTES);
        this.maxWaitMs = config.get(Settings.REPLICA_FETCH_WAIT_MAX_MS);
        this.maxBackoffMs = config.get(Settings.REPLICA_FETCH_BACKOFF_MS);
        this.timeoutMs = config.get(Settings.REPLICA_SOCKET_TIMEOUT_MS);
        this.throttles = broker.throttles().follower();
        this.partitions = partitions;
        this.connect = connect;
        this.session = new FollowerFetchSession(config.get(Settings.REPLICA_FETCH_MAX_BYTES));
        this.peer = connect.get();
    }

    boolean isEmpty() {
        return followed.isEmpty();
    }

    void add(FollowedPartition partition) {
        remove(partition.partition);
        followed.put(partition.partition, partition);
        session.put(partition);
        if (!earlyRoundScheduled && !applying) {
            // A long poll would hold up the new partition, and with it every acks=all write that waits for us.
            earlyRoundScheduled = true;
            scheduleRound(inFlight == null ? 0 : NEW_PARTITION_WAIT_MS);
        }
    }

    void remove(TopicPartition partition) {
        FollowedPartition removed = followed.remove(partition);
        if (removed != null) {
            session.remove(removed);
            delayed.remove(removed);
            lagging.remove(removed);
            faults.forget(partition);
        }
    }

    /** For a leader whose address has changed. */
    void reconnect() {
        dropConnection();
        if (!applying) {
            scheduleRound(0);
        }
    }

    void close() {
        List.copyOf(followed.keySet()).forEach(this::remove);
        cancelRound();
        inFlight = null;
        peer.close();
    }

    private void dropConnection() {
        inFlight = null;
        session.reset();
        peer.close();
        peer = connect.get();
    }

    private void scheduleRound(long delayMs) {
        cancelRound();
        nextRound = loop.schedule(delayMs, this::startRound);
    }

    private void cancelRound() {
        if (nextRound != null) {
            nextRound.cancel();
            nextRound = null;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void startRound() {
        cancelRound();
        earlyRoundScheduled = false;
        if (inFlight != null) {
            dropConnection();
        }
        long untilRetryMs = Math.min(resumeDuePartitions(), pauseThrottledPartitions());
        if (session.isEmpty()) {
            if (!delayed.isEmpty()) {
                scheduleRound(untilRetryMs);
            }
            return;
        }
        FetchRequestData request = session.nextRequest()
                .setMinBytes(minBytes)
                .setMaxBytes(responseMaxBytes)
                .setMaxWaitMs((int) Math.min(maxWaitMs, untilRetryMs));
        request.replicaState().setReplicaId(self.id()).setReplicaEpoch(self.epoch());
        inFlight = request;
        peer.sendAndHold(Apis.FETCH, FETCH_VERSION, request, (long) timeoutMs + maxWaitMs)
                .onComplete((held, failure) -> loop.run(() -> {
                    if (inFlight == request) {
                        inFlight = null;
                        cancelRound();
                        earlyRoundScheduled = false;
                        if (failure == null) {
                            onResponse(held);
                        } else {
                            onFailure(failure);
                        }
                    } else if (failure == null) {
                        held.release().run();
                    }
                }));
    }

    /** Puts partitions whose backoff is over back into the fetch. Returns how long until the next is due. */
    private long resumeDuePartitions() {
        long nowMs = loop.nowMs();
        long untilNextMs = Long.MAX_VALUE;
        for (var waiting = delayed.iterator(); waiting.hasNext(); ) {
            FollowedPartition partition = waiting.next();
            if (partition.retryAtMs <= nowMs) {
                waiting.remove();
                session.put(partition);
            } else {
                untilNextMs = Math.min(untilNextMs, partition.retryAtMs - nowMs);
            }
        }
        return untilNextMs;
    }

    /** Takes throttled partitions out of the fetch while the rate is used up, and returns for how long. */
    private long pauseThrottledPartitions() {
        long waitMs = lagging.isEmpty() ? 0 : throttles.throttle().waitMs(loop.nowMs());
        if (waitMs == 0) {
            return Long.MAX_VALUE;
        }
        long pauseMs = Math.min(waitMs, MAX_THROTTLE_PAUSE_MS);
        for (FollowedPartition partition : lagging) {
            if (throttles.covers(partition.partition) && delayed.add(partition)) {
                partition.retryAtMs = loop.nowMs() + pauseMs;
                session.remove(partition);
            }
        }
        return pauseMs;
    }

    private void trackLagAndChargeThrottle(
            FollowedPartition partition, long fetchOffset, FetchResponseData.PartitionData data) {
        if (partition.position.endOffset() < data.highWatermark()) {
            lagging.add(partition);
        } else {
            lagging.remove(partition);
        }
        if (fetchOffset < data.highWatermark() && data.records() != null && throttles.covers(partition.partition)) {
            throttles.throttle().charge(data.records().sizeInBytes(), loop.nowMs());
        }
    }

    private void onFailure(Throwable cause) {
        session.reset();
        scheduleRound(Backoff.delayMs(FIRST_BACKOFF_MS, maxBackoffMs, failuresInARow++));
        failedAtMs = loop.nowMs();
        faults.warn(leaderId, "Cannot fetch from broker {}, and will keep trying: {}", leaderId, cause.toString());
    }

    /** Reconnects and sends a full fetch. If a position is stale, the replica returns the right one. */
    private void onUnexpected(Throwable cause) {
        UNEXPECTED.error(leaderId, "Fetching from broker {} failed unexpectedly, and starts again.", leaderId, cause);
        if (!isEmpty()) {
            dropConnection();
            applying = false;
            delayed.clear();
            followed.values().forEach(session::put);
            scheduleRound(maxBackoffMs);
        }
    }

    private void onResponse(Peer.Held<FetchResponseData> held) {
        FetchResponseData response = held.response();
        if (response.errorCode() != Errors.NONE.code()) {
            held.release().run();
            onFailure(Errors.forCode(response.errorCode()).exception());
            return;
        }
        failuresInARow = 0;
        if (loop.nowMs() - failedAtMs >= RECOVERED_AFTER_MS) {
            faults.ended(leaderId, "Fetches from broker {} work again.", leaderId);
        }
        session.onResponse(response.sessionId());
        applying = true;
        List<Future<?>> applied = new ArrayList<>();
        for (FetchResponseData.FetchableTopicResponse topic : response.responses()) {
            for (FetchResponseData.PartitionData data : topic.partitions()) {
                // Skipped if a new leader epoch has changed the partition's position since the request.
                FollowedPartition partition =
                        session.unchanged(new FollowedPartition.Key(topic.topicId(), data.partitionIndex()));
                if (partition != null) {
                    applied.add(apply(partition, data));
                }
            }
        }
        loop.onComplete(Future.join(applied), done -> {
            held.release().run();
            applying = false;
            startRound();
        });
    }

    private Future<?> apply(FollowedPartition partition, FetchResponseData.PartitionData data) {
        long fetchOffset = partition.position.endOffset();
        return Future.succeededFuture()
                .compose(begun -> interpret(partition, data))
                .compose(fetched ->
                        partitions.onFetched(partition.partition, partition.leaderEpoch, fetchOffset, fetched))
                .onComplete(outcome -> loop.run(() -> {
                    if (followed.get(partition.partition) != partition) {
                        return;
                    }
                    if (outcome.failed()) {
                        backOff(partition, outcome.cause());
                        return;
                    }
                    boolean moved = !outcome.result().equals(partition.position);
                    if (!moved && shouldChangePosition(data)) {
                        // The same fetch would get the same response at once.
                        backOff(
                                partition,
                                new CorruptRecordException("the response for offset " + fetchOffset
                                        + " cannot be applied. The leader's log may be damaged there."));
                        return;
                    }
                    faults.ended(
                            partition.partition, "{} is copied from broker {} again.", partition.partition, leaderId);
                    if (moved) {
                        partition.failuresInARow = 0;
                        partition.position = outcome.result();
                        session.put(partition);
                    }
                    trackLagAndChargeThrottle(partition, fetchOffset, data);
                }));
    }

    private static boolean shouldChangePosition(FetchResponseData.PartitionData data) {
        return data.errorCode() != Errors.NONE.code()
                || data.divergingEpoch().epoch() >= 0
                || (data.records() != null && data.records().sizeInBytes() > 0);
    }

    private Future<FetchOutcome> interpret(FollowedPartition partition, FetchResponseData.PartitionData data) {
        Errors error = Errors.forCode(data.errorCode());
        if (error == Errors.OFFSET_OUT_OF_RANGE) {
            return leaderOffset(partition, OffsetLookups.EARLIEST)
                    .compose(start -> leaderOffset(partition, OffsetLookups.LATEST)
                            .map(end -> new FetchOutcome.OutOfRange(start, end)));
        }
        if (error == Errors.OFFSET_MOVED_TO_TIERED_STORAGE) {
            return Future.succeededFuture(new FetchOutcome.Tiered());
        }
        if (error != Errors.NONE) {
            return Future.failedFuture(error.exception());
        }
        FetchResponseData.EpochEndOffset diverging = data.divergingEpoch();
        if (diverging.epoch() >= 0) {
            return Future.succeededFuture(
                    new FetchOutcome.Diverged(new EpochEnd(diverging.epoch(), diverging.endOffset())));
        }
        ByteBuffer batches =
                data.records() instanceof MemoryRecords records ? records.buffer() : ByteBuffer.allocate(0);
        return Future.succeededFuture(new FetchOutcome.Records(
                batches,
                data.highWatermark(),
                data.logStartOffset(),
                FetchTags.firstRetriableOffsetIn(data).orElse(LeaderOffsets.UNKNOWN),
                FetchTags.purgedOffsetIn(data)));
    }

    private Future<Long> leaderOffset(FollowedPartition partition, long query) {
        var topic = new ListOffsetsRequestData.ListOffsetsTopic().setName(partition.partition.topic());
        topic.partitions()
                .add(new ListOffsetsRequestData.ListOffsetsPartition()
                        .setPartitionIndex(partition.key.index())
                        .setCurrentLeaderEpoch(partition.leaderEpoch)
                        .setTimestamp(query));
        var request = new ListOffsetsRequestData().setReplicaId(self.id()).setTopics(List.of(topic));
        return peer.send(Apis.LIST_OFFSETS, LIST_OFFSETS_VERSION, request, timeoutMs)
                .map(response -> {
                    var data = response.topics().get(0).partitions().get(0);
                    Errors.forCode(data.errorCode()).maybeThrow();
                    return data.offset();
                });
    }

    /** ReadReplica checks what it reads. It gets its own connection, which a leader that lacks it would close. */
    private void haveLeaderCheck(FollowedPartition partition) {
        partition.reportedOffset = partition.position.endOffset();
        var request = new ReadReplica.Request(
                partition.partition.topic(),
                partition.key.topicId(),
                partition.key.index(),
                partition.reportedOffset,
                Long.MAX_VALUE,
                partition.leaderEpoch);
        Peer leader = connect.get();
        leader.send(Apis.READ_REPLICA, Apis.READ_REPLICA.latestVersion(), request, timeoutMs)
                .onComplete(done -> leader.close());
    }

    private void backOff(FollowedPartition partition, Throwable cause) {
        UnexpectedErrors.stopBrokerIfError(cause);
        if (cause instanceof CorruptRecordException && partition.reportedOffset != partition.position.endOffset()) {
            haveLeaderCheck(partition);
        }
        partition.retryAtMs = loop.nowMs() + Backoff.delayMs(FIRST_BACKOFF_MS, maxBackoffMs, partition.failuresInARow);
        session.remove(partition);
        delayed.add(partition);
        partition.failuresInARow++;
        faults.warn(
                partition.partition,
                "Cannot copy {} from broker {}, and will keep trying: {}",
                partition.partition,
                leaderId,
                cause.toString());
    }
}
