package dev.klamm.share.state;

/** Consecutive offsets, both ends included, that are in one state and have been delivered equally often. */
public record StateBatch(long firstOffset, long lastOffset, DeliveryState state, short deliveryCount) {}
