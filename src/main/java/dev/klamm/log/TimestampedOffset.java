package dev.klamm.log;

import dev.klamm.log.files.EpochEnd;

/** The result of a search for an offset by timestamp. */
public record TimestampedOffset(long timestamp, long offset, int leaderEpoch) {
    public static final TimestampedOffset NONE = new TimestampedOffset(-1, -1, EpochEnd.NO_EPOCH);
}
