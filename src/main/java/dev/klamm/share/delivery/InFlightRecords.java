package dev.klamm.share.delivery;

import static dev.klamm.share.state.DeliveryState.ACKNOWLEDGED;
import static dev.klamm.share.state.DeliveryState.ARCHIVED;
import static dev.klamm.share.state.DeliveryState.ARCHIVING;
import static dev.klamm.share.state.DeliveryState.AVAILABLE;

import dev.klamm.share.delivery.OffsetRanges.Range;
import dev.klamm.share.delivery.RecordStatus.Lock;
import dev.klamm.share.state.DeliveryTotals;
import dev.klamm.share.state.ShareState;
import dev.klamm.share.state.ShareUpdate;
import dev.klamm.share.state.StateBatch;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;

/**
 * The state machine of a share partition. Its owner stores what {@link #takeUpdate} returns, and confirms an
 * acknowledgement only after that. A record passes through these states:
 *
 * <pre>
 * available -> held        by an {@link Acquisition}
 * available -> archived    if the log has nothing to deliver at its offset
 * held -> acknowledged     accepted
 * held -> archived         reported as a gap
 * held -> available        released, its lock expired, or its member's session ended
 * held -> archiving        rejected, or released on its last attempt; archived at once without a dead-letter topic
 * archiving -> archived    written to the dead-letter topic
 * </pre>
 */
public final class InFlightRecords {
    public static final long NONE = Long.MAX_VALUE;

    /** Records that wait for the dead-letter topic. Both ends are included. */
    public record GivenUp(long firstOffset, long lastOffset, short deliveryCount, boolean rejected) {}

    private final int stateEpoch;
    private final RecordWindow window;
    private long truncateTo = ShareUpdate.KEEP_ALL;
    private boolean startIsUnstored;
    private long redelivered;
    private long deadLettered;
    private long exhausted;
    private long deletedUndelivered;
    private long nextExpiryMs = NONE;

    /**
     * @param firstOffset where to begin if the state has no start offset
     * @param validBelow from this offset on, the log no longer has the records that the state describes
     */
    public InFlightRecords(ShareState stored, long firstOffset, long validBelow, DeliveryRules rules) {
        stateEpoch = stored.stateEpoch();
        redelivered = stored.totals().redelivered();
        deadLettered = stored.totals().deadLettered();
        startIsUnstored = stored.startOffset() == ShareState.NO_OFFSET;
        window = new RecordWindow(startIsUnstored ? firstOffset : Math.min(stored.startOffset(), validBelow));
        if (stored.startOffset() > validBelow) {
            truncateTo = validBelow;
        }
        for (StateBatch batch : stored.batches()) {
            if (batch.lastOffset() >= validBelow) {
                truncateTo = validBelow;
            }
            if (batch.firstOffset() < validBelow) {
                // The reason is not stored, so the count stands in for it.
                boolean rejected = batch.state() == ARCHIVING && batch.deliveryCount() < rules.deliveryCountLimit();
                window.set(
                        batch.firstOffset(),
                        Math.min(batch.lastOffset(), validBelow - 1),
                        new RecordStatus(batch.state(), batch.deliveryCount(), null, rejected));
            }
        }
        window.advance();
    }

    public int stateEpoch() {
        return stateEpoch;
    }

    public long startOffset() {
        return window.startOffset();
    }

    /** How many records of the window have been delivered. The memory in use is at most proportional to it. */
    public long deliveredCount() {
        return window.deliveredCount();
    }

    public long heldCount() {
        return window.heldCount();
    }

    public long archivingCount() {
        return window.archivingCount();
    }

    public long finishedCount() {
        return window.all().stream()
                .filter(range ->
                        range.value().state() == ACKNOWLEDGED || range.value().state() == ARCHIVED)
                .mapToLong(range -> range.last() - range.first() + 1)
                .sum();
    }

    /** The records that reached the delivery limit with no dead-letter topic. It is not stored. */
    public long exhaustedCount() {
        return exhausted;
    }

    /** The records that the log dropped before their first delivery. It is not stored. */
    public long deletedUndeliveredCount() {
        return deletedUndelivered;
    }

    public DeliveryTotals totals() {
        return new DeliveryTotals(redelivered, deadLettered);
    }

    /** No lock expires before this time, which may be {@link #NONE}. */
    public long nextExpiryMs() {
        return nextExpiryMs;
    }

    /** The first offset that a member could acquire if the log had it, or {@link #NONE}. */
    public long nextOffset(DeliveryRules rules) {
        var available = window.availableFrom(startOffset(), deliveredCount() < rules.maxRecordLocks());
        return available == null ? NONE : available.first();
    }

    /** Whether the record at {@link #nextOffset} is on its last attempt, and so must be the only one of its response. */
    public boolean isNextAlone(DeliveryRules rules) {
        var available = window.availableFrom(startOffset(), deliveredCount() < rules.maxRecordLocks());
        return available != null && rules.isLastAttempt(available.value().deliveryCount());
    }

    /** Begins to choose records from {@link #nextOffset} on. Nothing else may be called until they are {@link #lock}ed. */
    public Acquisition beginAcquisition(Acquisition.Limits limits, DeliveryRules rules) {
        return new Acquisition(window, limits, rules);
    }

    public List<AcquiredRange> lock(Acquisition chosen, String memberId, long expiresAtMs) {
        var lock = new Lock(memberId, expiresAtMs);
        List<AcquiredRange> ranges = chosen.finish();
        for (AcquiredRange range : ranges) {
            window.set(
                    range.firstOffset(),
                    range.lastOffset(),
                    new RecordStatus(AVAILABLE, range.deliveryCount(), lock, false));
            redelivered += range.deliveryCount() > 1 ? range.lastOffset() - range.firstOffset() + 1 : 0;
            nextExpiryMs = Math.min(nextExpiryMs, expiresAtMs);
        }
        window.advance();
        return ranges;
    }

    /**
     * Applies all of these well-formed batches, or throws Kafka's exception and applies none. As in Kafka, offsets below
     * the start offset are ignored.
     */
    public void acknowledge(String memberId, List<Acknowledgement> batches, DeliveryRules rules, long nowMs) {
        expireLocks(rules, nowMs);
        requireHeld(memberId, batches, rules);
        for (Acknowledgement batch : batches) {
            for (Range<RecordStatus> held : window.within(batch.firstOffset(), batch.lastOffset())) {
                for (long first = held.first(); first <= held.last(); ) {
                    long last = batch.endOfType(first, held.last());
                    RecordStatus status = held.value();
                    switch (batch.typeAt(first)) {
                        case Acknowledgement.ACCEPT -> window.change(first, last, status.in(ACKNOWLEDGED));
                        case Acknowledgement.RELEASE -> onFailure(first, last, status, rules);
                        case Acknowledgement.REJECT -> window.change(first, last, givenUp(status, true, rules));
                        case Acknowledgement.RENEW ->
                            renew(first, last, status, new Lock(memberId, nowMs + rules.lockDurationMs()));
                        default -> window.change(first, last, status.in(ARCHIVED));
                    }
                    first = last + 1;
                }
            }
        }
        window.advance();
    }

    private void requireHeld(String memberId, List<Acknowledgement> batches, DeliveryRules rules) {
        long previousLast = -1;
        for (Acknowledgement batch : batches) {
            if (!rules.allowsRenewal() && batch.types().contains(Acknowledgement.RENEW)) {
                throw Errors.INVALID_RECORD_STATE.exception("This group has share.renew.acknowledge.enable=false.");
            }
            if (batch.lastOffset() >= window.endOffset()) {
                throw (window.endOffset() == startOffset() ? Errors.INVALID_RECORD_STATE : Errors.INVALID_REQUEST)
                        .exception("This leader has not delivered offset " + batch.lastOffset() + ".");
            }
            for (Range<RecordStatus> range : window.within(batch.firstOffset(), batch.lastOffset())) {
                if (!range.value().isHeldBy(memberId) || range.first() == previousLast) {
                    throw Errors.INVALID_RECORD_STATE.exception("The member does not hold offset " + range.first()
                            + ". It was acknowledged already, or its lock has ended (share.record.lock.duration.ms).");
                }
            }
            previousLast = batch.lastOffset();
        }
    }

    private void renew(long first, long last, RecordStatus status, Lock lock) {
        window.set(first, last, new RecordStatus(AVAILABLE, status.deliveryCount(), lock, false));
        nextExpiryMs = Math.min(nextExpiryMs, lock.expiresAtMs());
    }

    public void expireLocks(DeliveryRules rules, long nowMs) {
        if (nowMs >= nextExpiryMs) {
            release(lock -> lock.expiresAtMs() <= nowMs, rules);
        }
    }

    public void releaseAllOf(String memberId, DeliveryRules rules) {
        release(lock -> lock.memberId().equals(memberId), rules);
    }

    private void release(Predicate<Lock> ends, DeliveryRules rules) {
        nextExpiryMs = NONE;
        for (Range<RecordStatus> range : window.all()) {
            Lock lock = range.value().lock();
            if (lock != null && ends.test(lock)) {
                onFailure(range.first(), range.last(), range.value(), rules);
            } else if (lock != null) {
                nextExpiryMs = Math.min(nextExpiryMs, lock.expiresAtMs());
            }
        }
        window.advance();
    }

    private void onFailure(long first, long last, RecordStatus status, DeliveryRules rules) {
        RecordStatus next = status.deliveryCount() < rules.deliveryCountLimit()
                ? status.in(AVAILABLE)
                : givenUp(status, false, rules);
        exhausted += next.state() == ARCHIVED ? last - first + 1 : 0;
        window.change(first, last, next);
    }

    private static RecordStatus givenUp(RecordStatus status, boolean rejected, DeliveryRules rules) {
        return rules.hasDeadLetterTopic()
                ? new RecordStatus(ARCHIVING, status.deliveryCount(), null, rejected)
                : status.in(ARCHIVED);
    }

    /** Archives the available records that the log has dropped. One that a member holds may still be acknowledged. */
    public void onLogStart(long logStartOffset) {
        if (logStartOffset > startOffset()) {
            deletedUndelivered += Math.max(0, logStartOffset - window.endOffset());
            Acquisition.archiveAvailable(window, startOffset(), logStartOffset - 1);
            window.advance();
        }
    }

    /** The first ranges that wait for the dead-letter topic. */
    public List<GivenUp> givenUp(int maxRanges) {
        return window.all().stream()
                .filter(range -> range.value().state() == ARCHIVING)
                .limit(maxRanges)
                .map(range -> new GivenUp(
                        range.first(),
                        range.last(),
                        range.value().deliveryCount(),
                        range.value().rejected()))
                .toList();
    }

    public void onDeadLettered(GivenUp range, int writtenCount) {
        window.change(range.firstOffset(), range.lastOffset(), RecordStatus.of(ARCHIVED, range.deliveryCount()));
        deadLettered += writtenCount;
        window.advance();
    }

    public boolean hasUpdate() {
        return window.hasChanges() || startIsUnstored || truncateTo != ShareUpdate.KEEP_ALL;
    }

    /** All that has changed since the last call. */
    public ShareUpdate takeUpdate(int leaderEpoch) {
        var update =
                new ShareUpdate(stateEpoch, leaderEpoch, truncateTo, startOffset(), window.takeChanges(), totals());
        truncateTo = ShareUpdate.KEEP_ALL;
        startIsUnstored = false;
        return update;
    }
}
