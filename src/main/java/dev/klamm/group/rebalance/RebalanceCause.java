package dev.klamm.group.rebalance;

import org.jspecify.annotations.Nullable;

/** What a member did that made its group rebalance. */
public enum RebalanceCause {
    LEFT("a member left"),
    POLL_TIMEOUT("a member left after its max.poll.interval.ms"),
    /** A KIP-848 member gives no reason when it leaves, but it keeps its id for as long as its process runs. */
    LEFT_AND_RETURNED("a member left and came back"),
    SESSION_TIMEOUT("a member's session timed out"),
    REBALANCE_TIMEOUT("a member missed its rebalance timeout"),
    SUBSCRIPTION("a member changed its subscription"),
    REQUESTED("a member asked for it");

    private final String reason;

    RebalanceCause(String reason) {
        this.reason = reason;
    }

    /** From the reason in a LeaveGroup request, which the Java client gives. */
    public static RebalanceCause ofLeave(@Nullable String given) {
        return given != null && given.contains("poll timeout") ? POLL_TIMEOUT : LEFT;
    }

    /** For the log. */
    public String reason() {
        return reason;
    }
}
