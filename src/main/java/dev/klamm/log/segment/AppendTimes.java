package dev.klamm.log.segment;

import java.util.concurrent.TimeUnit;

/**
 * The broker's clock at a segment's first and last append, which limits the time from which its records' age counts.
 * Without that limit, one record dated in the future would stop retention, rolling and compaction until its date.
 *
 * <p>After a restart only the file's modification time is left. A copy of the file may have lost it, and the
 * clock of a follower, or one that has jumped ahead since, may have been far behind. So that none of them deletes records
 * early, such a time is not believed against a timestamp that is over an hour later and no longer far ahead.
 */
public final class AppendTimes {
    private static final long UNKNOWN = Long.MIN_VALUE;
    /** By this much the clocks of producers and brokers may differ. */
    public static final long PLAUSIBLE_SKEW_MS = TimeUnit.HOURS.toMillis(1);

    private volatile long firstMs = UNKNOWN;
    private volatile long lastMs = UNKNOWN;
    /** Whether {@link #firstMs} is the time of the first append, and not merely no earlier. */
    private volatile boolean firstIsExact;
    /** Whether {@link #lastMs} is from the clock against which the timestamps were checked. */
    private volatile boolean lastIsLeaders;

    /** The timestamp, or else the earlier time at which its file was written, if that is to be believed. */
    public static long limitedByFile(long timestampMs, long fileMs, long wallClockMs) {
        boolean doubtful = timestampMs <= wallClockMs + PLAUSIBLE_SKEW_MS && timestampMs > fileMs + PLAUSIBLE_SKEW_MS;
        return doubtful ? timestampMs : Math.min(timestampMs, fileMs);
    }

    /** Does nothing if the times are known already. */
    public void onFound(long modifiedMs) {
        if (lastMs == UNKNOWN) {
            firstMs = modifiedMs;
            lastMs = modifiedMs;
        }
    }

    public void onFirstAppend(long wallClockMs) {
        firstMs = wallClockMs;
        firstIsExact = true;
    }

    public void onLeaderAppend(long wallClockMs) {
        lastMs = wallClockMs;
        lastIsLeaders = true;
    }

    public void onFollowerAppend(long wallClockMs) {
        lastMs = wallClockMs;
        lastIsLeaders = false;
    }

    public void onClockJumped() {
        lastIsLeaders = false;
    }

    /** For a segment that compaction has made from others. */
    public void inherit(AppendTimes first, AppendTimes last) {
        firstMs = first.firstMs;
        firstIsExact = first.firstIsExact;
        lastMs = last.lastMs;
        lastIsLeaders = last.lastIsLeaders;
    }

    /** 0 for a new segment with no batch. */
    long lastMs() {
        return Math.max(0, lastMs);
    }

    long newestMs(long maxTimestamp, long wallClockMs) {
        if (maxTimestamp < 0) {
            return lastMs();
        }
        return lastIsLeaders ? Math.min(maxTimestamp, lastMs) : limitedByFile(maxTimestamp, lastMs, wallClockMs);
    }

    /** For a timestamp that is not negative. */
    public long oldestMs(long firstTimestamp, long wallClockMs) {
        if (firstIsExact) {
            return Math.min(firstTimestamp, firstMs);
        }
        // Nothing stored says when such a batch came. It counts as due, or each restart would begin its wait anew.
        boolean farAhead = firstTimestamp - PLAUSIBLE_SKEW_MS > wallClockMs;
        return farAhead ? 0 : limitedByFile(firstTimestamp, firstMs, wallClockMs);
    }
}
