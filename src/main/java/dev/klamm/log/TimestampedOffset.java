package dev.klamm.log;

import dev.klamm.log.files.EpochEnd;

/** The answer to a search for an offset. */
public record TimestampedOffset(long timestamp, long offset, int leaderEpoch) {
    public static final TimestampedOffset NONE = new TimestampedOffset(-1, -1, EpochEnd.NO_EPOCH);
}
