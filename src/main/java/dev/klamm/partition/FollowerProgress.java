package dev.klamm.partition;

import dev.klamm.metadata.BrokerIdentity;

/** What a leader has learnt, in its present epoch, from one follower's fetches. */
final class FollowerProgress {
    static final long NOT_HEARD = -1;
    private static final long LONG_AGO = Long.MIN_VALUE / 2;

    private final int id;
    private long brokerEpoch = BrokerIdentity.NO_EPOCH;
    private long endOffset = NOT_HEARD;
    private long startOffset = NOT_HEARD;
    private long caughtUpAtMs;
    private long lastFetchAtMs = LONG_AGO;
    private long leaderEndAtLastFetch = Long.MAX_VALUE;

    /** A member of the ISR starts with the benefit of the doubt. */
    FollowerProgress(int id, boolean inSync, long nowMs) {
        this.id = id;
        this.caughtUpAtMs = inSync ? nowMs : LONG_AGO;
    }

    int id() {
        return id;
    }

    long brokerEpoch() {
        return brokerEpoch;
    }

    long endOffset() {
        return endOffset;
    }

    long startOffset() {
        return startOffset;
    }

    void onStartOffset(long offset) {
        startOffset = offset;
    }

    void onFetch(long fetcherEpoch, long offset, long leaderEnd, long nowMs) {
        if (offset >= leaderEnd) {
            caughtUpAtMs = nowMs;
        } else if (offset >= leaderEndAtLastFetch) {
            // Under steady writes a healthy follower is never at the end, only at where the end was a fetch ago.
            caughtUpAtMs = Math.max(caughtUpAtMs, lastFetchAtMs);
        }
        brokerEpoch = fetcherEpoch;
        endOffset = offset;
        lastFetchAtMs = nowMs;
        leaderEndAtLastFetch = leaderEnd;
    }

    /** A fetch session says nothing about an idle partition, so the lag starts at the append that ends the quiet. */
    void onAppend(long previousLeaderEnd, long nowMs) {
        if (endOffset >= previousLeaderEnd) {
            caughtUpAtMs = nowMs;
        }
    }

    long lagMs(long leaderEnd, long nowMs) {
        return endOffset >= leaderEnd ? 0 : nowMs - caughtUpAtMs;
    }

    boolean fetchedWithin(long periodMs, long nowMs) {
        return nowMs - lastFetchAtMs <= periodMs;
    }
}
