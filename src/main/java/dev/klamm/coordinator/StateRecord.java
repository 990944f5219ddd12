package dev.klamm.coordinator;

import org.jspecify.annotations.Nullable;

/** One record of an internal topic. A null value deletes the key. */
@SuppressWarnings("ArrayRecordComponent") // Only ever written, never compared.
public record StateRecord(byte[] key, byte @Nullable [] value) {}
