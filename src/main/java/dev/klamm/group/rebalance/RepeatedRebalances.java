package dev.klamm.group.rebalance;

/**
 * A run of rebalances that no start or deployment explains.
 *
 * @param member the one that caused most of them, or the latest if several caused as many
 * @param byMember how many it caused
 * @param cause of the last that it caused
 */
public record RepeatedRebalances(
        int count, long firstMs, long lastMs, MemberName member, int byMember, RebalanceCause cause) {
    private static final long MIN_QUIET_MS = 120_000;
    private static final int QUIET_INTERVALS = 2;

    /** The run has ended once the next rebalance is long overdue. */
    public boolean continuesAt(long wallMs) {
        long meanIntervalMs = (lastMs - firstMs) / (count - 1);
        return wallMs - lastMs < Math.max(MIN_QUIET_MS, QUIET_INTERVALS * meanIntervalMs);
    }
}
