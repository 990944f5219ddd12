package dev.klamm.log.segment;

import java.util.concurrent.TimeUnit;

/**
 * The broker's clock at a segment's first and last append, which caps the timestamps from which its age is computed.
 * Without the cap, one record dated in the future would hold up retention, rolling and compaction until its date.
 *
 * <p>After a restart only the file's modification time is known. Copying the file may have changed that, and a
 * follower's clock, or a clock that has since jumped ahead, may have been far behind. Such a time could get records
 * deleted early, so it is ignored if the timestamp is over an hour later. A timestamp that is over an hour ahead of the
 * present time is always capped.
 */
public final class AppendTimes {
    private static final long UNKNOWN = Long.MIN_VALUE;
    /** How far the clocks of producers and brokers may differ. */
    public static final long PLAUSIBLE_SKEW_MS = TimeUnit.HOURS.toMillis(1);

    private volatile long firstMs = UNKNOWN;
    private volatile long lastMs = UNKNOWN;
    /** Whether {@link #firstMs} is the time of the first append, and not just an upper bound. */
    private volatile boolean firstIsExact;
    /** Whether {@link #lastMs} is from the leader's clock, against which the timestamps were validated. */
    private volatile boolean lastIsFromLeaderClock;

    /** The timestamp, capped by its file's modification time unless that looks wrong (see the class comment). */
    public static long limitedByFile(long timestampMs, long fileMs, long wallClockMs) {
        boolean fileTimeLooksWrong =
                timestampMs <= wallClockMs + PLAUSIBLE_SKEW_MS && timestampMs > fileMs + PLAUSIBLE_SKEW_MS;
        return fileTimeLooksWrong ? timestampMs : Math.min(timestampMs, fileMs);
    }

    /** Sets both times for a segment that was loaded or just created, unless they are known already. */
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
        lastIsFromLeaderClock = true;
    }

    public void onFollowerAppend(long wallClockMs) {
        lastMs = wallClockMs;
        lastIsFromLeaderClock = false;
    }

    public void onClockJumped() {
        lastIsFromLeaderClock = false;
    }

    /** For a segment that compaction has made from others. */
    public void inherit(AppendTimes first, AppendTimes last) {
        firstMs = first.firstMs;
        firstIsExact = first.firstIsExact;
        lastMs = last.lastMs;
        lastIsFromLeaderClock = last.lastIsFromLeaderClock;
    }

    /** 0 for a new segment with no batch. */
    long lastMs() {
        return Math.max(0, lastMs);
    }

    long newestMs(long maxTimestamp, long wallClockMs) {
        if (maxTimestamp < 0) {
            return lastMs();
        }
        return lastIsFromLeaderClock
                ? Math.min(maxTimestamp, lastMs)
                : limitedByFile(maxTimestamp, lastMs, wallClockMs);
    }

    /** Caps the first batch's timestamp, which must not be negative. */
    public long oldestMs(long firstTimestamp, long wallClockMs) {
        if (firstIsExact) {
            return Math.min(firstTimestamp, firstMs);
        }
        // The first append's time is unknown. A future timestamp counts as very old, or each restart would reset its
        // age.
        boolean farAhead = firstTimestamp - PLAUSIBLE_SKEW_MS > wallClockMs;
        return farAhead ? 0 : limitedByFile(firstTimestamp, firstMs, wallClockMs);
    }
}
