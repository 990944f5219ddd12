package dev.klamm.coordinator;

import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.internal.Record;
import org.jspecify.annotations.Nullable;

/** One record of an internal topic. A null value deletes the key. */
@SuppressWarnings("ArrayRecordComponent") // Only ever written, never compared.
public record CoordinatorRecord(byte[] key, byte @Nullable [] value, Header[] headers) {
    public CoordinatorRecord(byte[] key, byte @Nullable [] value) {
        this(key, value, Record.EMPTY_HEADERS);
    }
}
