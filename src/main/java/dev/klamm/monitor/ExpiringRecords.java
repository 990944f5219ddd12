package dev.klamm.monitor;

/**
 * The records of a partition that have used up {@link #SHARE} of their topic's retention.
 *
 * @param endOffset the first offset that has not
 * @param bySize whether the limit is {@code retention.bytes}, and not {@code retention.ms}
 */
public record ExpiringRecords(long endOffset, boolean bySize, long limit) {
    public static final double SHARE = 0.8;
}
