package dev.klamm.group.share;

/**
 * Hands out the state epochs for all share groups of one shard. Its record outlives the groups, so no epoch is used twice
 * for a share partition, and a late call to the share coordinator cannot touch newer state.
 */
final class StateEpochs {
    private int last;

    /** It may reach the share coordinator only once a later {@link #last} is committed. */
    int next() {
        last = Math.incrementExact(last);
        return last;
    }

    int last() {
        return last;
    }

    void skipPast(int used) {
        last = Math.max(last, used);
    }
}
