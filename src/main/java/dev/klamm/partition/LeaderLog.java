package dev.klamm.partition;

import dev.klamm.log.CommittedSlice;
import dev.klamm.log.Log;
import dev.klamm.log.files.EpochEnd;
import dev.klamm.loop.Loop;
import dev.klamm.partition.isr.Leadership;
import io.vertx.core.Future;
import java.util.List;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A partition's committed records during one unbroken leadership, for a reader that lives on the replica's loop. */
public final class LeaderLog {
    private final Replica replica;
    private final int resignations;
    private final Runnable onChange;
    private int leaderEpoch;

    private LeaderLog(Replica replica, Runnable onChange) {
        this.replica = replica;
        this.resignations = replica.resignations();
        this.onChange = onChange;
        this.leaderEpoch = replica.requireLeadership(AppendRequest.ANY_EPOCH).leaderEpoch();
    }

    /**
     * Throws as {@link #requireLeader} does. Until {@link #close}, {@code onChange} runs whenever an offset or the role
     * may have changed. That is in the middle of the replica's work, so it should only schedule a task.
     */
    public static LeaderLog open(ReplicaManager manager, TopicIdPartition partition, Runnable onChange) {
        var log = new LeaderLog(requireLeader(manager, partition), onChange);
        log.replica.reader().observe(onChange);
        return log;
    }

    /** Throws Kafka's exception unless this broker leads the partition, of the topic with this very id. */
    public static Replica requireLeader(ReplicaManager manager, TopicIdPartition partition) {
        Replica replica = manager.require(partition.topicPartition());
        replica.requireLeadership(AppendRequest.ANY_EPOCH);
        if (!replica.log().topicId().equals(partition.topicId())) {
            throw Errors.UNKNOWN_TOPIC_ID.exception();
        }
        return replica;
    }

    public void close() {
        replica.reader().stopObserving(onChange);
    }

    /** Follows a change to the next leader epoch. After a greater step, another broker may have led in between. */
    public boolean isStillLed() {
        Leadership leadership = replica.leadership();
        if (leadership == null
                || replica.resignations() != resignations
                || leadership.leaderEpoch() > leaderEpoch + 1) {
            return false;
        }
        leaderEpoch = leadership.leaderEpoch();
        return true;
    }

    public int leaderEpoch() {
        return leaderEpoch;
    }

    /** It counts the remote tier. */
    public long startOffset() {
        return replica.startOffset();
    }

    public long visibleEnd(boolean readCommitted) {
        return readCommitted ? replica.log().lastStableOffset() : replica.log().highWatermark();
    }

    /** The offset from which this log may differ from that of the epoch's leader. For no epoch, the log's end. */
    public long endOf(int earlierEpoch) {
        EpochEnd end = earlierEpoch < 0 ? EpochEnd.UNKNOWN : replica.log().endOf(earlierEpoch);
        return end.equals(EpochEnd.UNKNOWN) ? replica.log().endOffset() : end.endOffset();
    }

    /** The first offset with this timestamp or a later one, or else the visible end. */
    public Future<Long> offsetAt(long timestampMs, boolean readCommitted) {
        long end = visibleEnd(readCommitted);
        return Loop.attempt(
                        () -> OffsetLookups.byTime(replica, -1, AppendRequest.ANY_EPOCH, timestampMs, readCommitted))
                .map(found -> found.offset() < 0 ? end : found.offset());
    }

    /** As {@link Log#read} up to the visible end, from either tier. It fails only with Kafka's exceptions. */
    public Future<@Nullable CommittedSlice> read(long offset, int maxBytes, boolean readCommitted) {
        return read(replica, offset, maxBytes, readCommitted);
    }

    static Future<@Nullable CommittedSlice> read(Replica replica, long offset, int maxBytes, boolean readCommitted) {
        return Loop.attempt(() -> replica.diskWaiters()
                        .await(readAnyTier(replica, offset, maxBytes, readCommitted), LeaderLog::discard))
                .recover(cause -> Future.failedFuture(replica.asRefusal(cause)));
    }

    /** The error for the client. An I/O error takes the replica offline. */
    public ApiException asRefusal(Throwable cause) {
        return replica.asRefusal(cause);
    }

    private static Future<@Nullable CommittedSlice> readAnyTier(
            Replica replica, long offset, int maxBytes, boolean readCommitted) {
        replica.checkEpoch(AppendRequest.ANY_EPOCH);
        ReplicaTiering tiering = replica.tiering();
        if (tiering != null && tiering.isRemote(offset)) {
            return tiering.remote().read(offset, maxBytes);
        }
        Log log = replica.log();
        long from = tiering != null && tiering.isInGap(offset) ? log.startOffset() : offset;
        return readCommitted
                ? log.readCommitted(from, log.lastStableOffset(), maxBytes)
                : log.read(from, log.highWatermark(), maxBytes)
                        .map(slice -> slice == null ? null : new CommittedSlice(slice, List.of()));
    }

    private static void discard(@Nullable CommittedSlice late) {
        if (late != null) {
            late.slice().release();
        }
    }
}
