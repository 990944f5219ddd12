package dev.klamm.log.segment;

/**
 * An entry of a transaction index.
 *
 * @param lastOffset the offset of the abort marker
 * @param stableOffset every transaction that began below this offset had ended once the marker was written
 */
public record AbortedTransaction(long producerId, long firstOffset, long lastOffset, long stableOffset) {}
