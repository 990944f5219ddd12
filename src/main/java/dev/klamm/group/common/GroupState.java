package dev.klamm.group.common;

/**
 * The states of a group. In a classic one, a join leads from any live state to {@code PREPARING_REBALANCE}, as does the
 * loss of a member. The round closes into {@code COMPLETING_REBALANCE}, or {@code EMPTY} if nobody is left, and the
 * leader's stored assignment makes the group {@code STABLE}. A group that the coordinator assigns is {@code ASSIGNING}
 * from a change until it has new targets, and then {@code RECONCILING} until every member has reached its own.
 */
public enum GroupState {
    EMPTY("Empty"),
    PREPARING_REBALANCE("PreparingRebalance"),
    COMPLETING_REBALANCE("CompletingRebalance"),
    ASSIGNING("Assigning"),
    RECONCILING("Reconciling"),
    STABLE("Stable"),
    /** How a group that does not exist is described. */
    DEAD("Dead");

    private final String wireName;

    GroupState(String wireName) {
        this.wireName = wireName;
    }

    public String wireName() {
        return wireName;
    }
}
