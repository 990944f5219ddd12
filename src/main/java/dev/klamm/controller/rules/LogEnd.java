package dev.klamm.controller.rules;

/** How far a replica's log reaches, and the leader epoch of the batch before that offset. */
public record LogEnd(int leaderEpoch, long endOffset) {
    /** In place of a leader epoch, asks for the last batch's epoch and the log end offset. */
    static final int LAST_BATCH = Integer.MAX_VALUE;

    /** For a broker that cannot be asked. Every other log is ahead of it. */
    public static final LogEnd UNKNOWN = new LogEnd(-1, -1);

    /** An empty log has no epoch, and neither has one of an old message format. */
    boolean hasEpoch() {
        return leaderEpoch >= 0;
    }

    boolean isAheadOf(LogEnd other) {
        boolean byEpoch = hasEpoch() && other.hasEpoch() && leaderEpoch != other.leaderEpoch;
        return byEpoch ? leaderEpoch > other.leaderEpoch : endOffset > other.endOffset;
    }
}
