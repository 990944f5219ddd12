package dev.klamm.group;

/**
 * How far a group has read one partition.
 *
 * @param leaderEpoch -1 where the client gave none
 * @param expiryTimeMs {@link #NO_EXPIRY}, unless an old client chose its own retention
 */
public record CommittedOffset(long offset, int leaderEpoch, String metadata, long commitTimeMs, long expiryTimeMs) {
    public static final long NO_EXPIRY = -1;

    /** What is reported where nothing is committed. */
    public static final CommittedOffset NONE = new CommittedOffset(-1, -1, "", -1, NO_EXPIRY);
}
