package dev.klamm.log.producer;

import dev.klamm.config.BrokerConfig;
import dev.klamm.config.Settings;
import dev.klamm.loop.Interval;
import dev.klamm.record.Batches;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/** Decides when a log forgets its producers ({@code producer.id.expiration.ms}). It is used on the owner's thread. */
public final class ProducerExpiry {
    /** Recovery restores producers that expired after the last snapshot, so this many expiries trigger a new one. */
    private static final int SNAPSHOT_EVERY_EXPIRED_PRODUCERS = 100;

    private final Supplier<BrokerConfig> config;
    private final ProducerIdCount producerIds;
    private final long checkEveryMs;
    private final Interval checks = new Interval();
    private int expiredSinceSnapshot;
    private long firstRetriableOffset;

    public ProducerExpiry(
            Supplier<BrokerConfig> config,
            ProducerIdCount producerIds,
            ProducerStateManager producers,
            long endOffset) {
        this.config = config;
        this.producerIds = producerIds;
        this.checkEveryMs = config.get().get(Settings.PRODUCER_ID_EXPIRATION_CHECK_INTERVAL_MS);
        this.firstRetriableOffset = producers.firstRetriableOffset(Long.MIN_VALUE, endOffset);
    }

    /** Retries below this offset need not be detected: such a batch is expired, or not in its producer's last five. */
    public long firstRetriableOffset() {
        return firstRetriableOffset;
    }

    public void expireIfDue(ProducerStateManager producers, long endOffset, long wallClockMs) {
        if (checks.elapsed(checkEveryMs, wallClockMs)) {
            long expiryCutoffMs = expiryCutoffMs(wallClockMs);
            expiredSinceSnapshot += producers.forgetIdleSince(expiryCutoffMs);
            firstRetriableOffset = producers.firstRetriableOffset(expiryCutoffMs, endOffset);
        }
    }

    /**
     * Whether a follower should {@link #expire} the batch's producer right after the append. A follower that copies an
     * old log sees producers that expired long ago, perhaps more than fit in the heap. A client's timestamps do not
     * identify them, since a live producer may set any. So the leader's first retriable offset decides. For a marker
     * its timestamp does, since a broker set that.
     */
    public boolean hasExpiredOnLeader(
            ProducerStateManager producers, ByteBuffer batch, LeaderOffsets leader, long wallClockMs) {
        if (!Batches.hasProducer(batch)) {
            return false;
        }
        if (Batches.isControl(batch)) {
            return hasExpiredTimestamp(batch, wallClockMs);
        }
        if (Batches.isTransactional(batch) || producers.knows(Batches.producerId(batch))) {
            return false;
        }
        if (leader.firstRetriableOffset() != LeaderOffsets.UNKNOWN) {
            return Batches.lastOffset(batch) < leader.firstRetriableOffset();
        }
        // A Kafka leader sends no such offset. Use timestamps, as it does, but only for committed batches, and only
        // when max.producer.ids is nearly reached.
        return Batches.lastOffset(batch) < leader.highWatermark()
                && hasExpiredTimestamp(batch, wallClockMs)
                && producerIds.capacity().isNearlyFull();
    }

    public void expire(ProducerStateManager producers, long producerId) {
        producers.forget(producerId);
        expiredSinceSnapshot++;
    }

    public boolean needsSnapshot() {
        return expiredSinceSnapshot >= SNAPSHOT_EVERY_EXPIRED_PRODUCERS;
    }

    public void onSnapshotCaptured() {
        expiredSinceSnapshot = 0;
    }

    public void onTruncated(long endOffset) {
        firstRetriableOffset = Math.min(firstRetriableOffset, endOffset);
    }

    private boolean hasExpiredTimestamp(ByteBuffer batch, long wallClockMs) {
        long timestampMs = Batches.maxTimestamp(batch);
        return timestampMs >= 0 && timestampMs <= expiryCutoffMs(wallClockMs);
    }

    /** A producer that has not written since this time has expired. */
    private long expiryCutoffMs(long wallClockMs) {
        return wallClockMs - config.get().get(Settings.PRODUCER_ID_EXPIRATION_MS);
    }
}
