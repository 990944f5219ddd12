package dev.klamm.partition;

import dev.klamm.partition.isr.Leadership;

/**
 * Uses a flush in place of a second replica. While a leader is alone in its ISR, a write with {@code acks=all} is
 * neither acknowledged nor shown to consumers until it is flushed. Other writes cause no flush.
 *
 * <p>One flush runs at a time while appends go on, and the next covers all that arrived meanwhile.
 */
final class UnreplicatedFlush {
    private final Replica replica;
    private final ReplicaSettings settings;
    private final Runnable onFlushed;
    /** No write with {@code acks=all} lies beyond this offset. It is kept under any ISR, since that may shrink. */
    private long requiredOffset;

    private boolean flushing;

    UnreplicatedFlush(Replica replica, ReplicaSettings settings, Runnable onFlushed) {
        this.replica = replica;
        this.settings = settings;
        this.onFlushed = onFlushed;
    }

    /** The log does not store its records' acks, so a new leader treats them all as written with acks=all. */
    void onNewLeaderEpoch(long epochStartOffset) {
        requiredOffset = epochStartOffset;
    }

    void require(long offset) {
        requiredOffset = Math.max(requiredOffset, offset);
    }

    /** Whether records wait for a flush. If so, nothing beyond the log's flushed offset counts as committed. */
    boolean isDue(Leadership leadership) {
        return leadership.isr().size() == 1
                && replica.log().flushedOffset() < requiredOffset
                && settings.flushesUnreplicated().getAsBoolean();
    }

    /** A failure takes the replica offline, unless the log is just being moved. The next tick then tries again. */
    void start() {
        if (!flushing) {
            flushing = true;
            replica.guard().onComplete(replica.watchDisk(replica.log().flush()), outcome -> {
                flushing = false;
                if (outcome.succeeded()) {
                    onFlushed.run();
                }
            });
        }
    }
}
