package dev.klamm.share.delivery;

/** Consecutive offsets, both ends included, that a member has acquired. */
public record AcquiredRange(long firstOffset, long lastOffset, short deliveryCount) {}
