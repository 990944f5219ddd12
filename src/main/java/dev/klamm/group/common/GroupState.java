package dev.klamm.group.common;

/**
 * The states of a group. In a classic one, a join or the loss of a member leads from any live state to {@code
 * PREPARING_REBALANCE}. The join phase ends in {@code COMPLETING_REBALANCE}, or {@code EMPTY} if no member is left, and
 * the leader's stored assignment makes the group {@code STABLE}. A KIP-848 group is {@code ASSIGNING} from a change
 * until it has a new target assignment, and then {@code RECONCILING} until every member has reached its target.
 */
public enum GroupState {
    EMPTY("Empty"),
    PREPARING_REBALANCE("PreparingRebalance"),
    COMPLETING_REBALANCE("CompletingRebalance"),
    ASSIGNING("Assigning"),
    RECONCILING("Reconciling"),
    STABLE("Stable"),
    /** A Streams group whose topology cannot run, as when a topic is missing. */
    NOT_READY("NotReady"),
    /** Reported for a group that does not exist. */
    DEAD("Dead");

    private final String wireName;

    GroupState(String wireName) {
        this.wireName = wireName;
    }

    public String wireName() {
        return wireName;
    }
}
