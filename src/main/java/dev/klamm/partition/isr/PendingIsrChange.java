package dev.klamm.partition.isr;

import java.util.Map;

/**
 * A leader's proposal for a new ISR, valid only at the epochs that it names.
 *
 * @param members each with the broker epoch in which it was seen, or -1, so that a late proposal admits no broker that
 *     has restarted since
 */
public record PendingIsrChange(int leaderEpoch, int partitionEpoch, Map<Integer, Long> members) {}
