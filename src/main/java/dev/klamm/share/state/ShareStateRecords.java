package dev.klamm.share.state;

import dev.klamm.coordinator.CoordinatorRecord;
import dev.klamm.protocol.codec.Field;
import dev.klamm.protocol.codec.RecordCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The records of {@code __share_group_state}: Kafka's ShareSnapshot, with tagged fields from 1000 for what it lacks. We
 * write none of Kafka's ShareUpdate records, so each key's last record is its whole state, and the topic can be compacted.
 */
public final class ShareStateRecords {
    private static final short SNAPSHOT_KEY = 0;
    private static final short VERSION = 0;

    private record Value(
            int snapshotEpoch,
            int stateEpoch,
            int leaderEpoch,
            long startOffset,
            @Field(tag = 0, absent = -1) int deliveryCompleteCount,
            long createTimestamp,
            long writeTimestamp,
            List<Batch> batches,
            @Field(tag = 1000, absent = -1) int writtenEpoch,
            @Field(tag = 1001) long redelivered,
            @Field(tag = 1002) long deadLettered) {}

    private record Batch(long firstOffset, long lastOffset, byte deliveryState, short deliveryCount) {}

    private static final RecordCodec<ShareKey> KEYS = new RecordCodec<>(ShareKey.class, RecordCodec.NEVER_FLEXIBLE);
    private static final RecordCodec<Value> VALUES = new RecordCodec<>(Value.class, 0);

    private ShareStateRecords() {}

    /** A null snapshot makes a tombstone. */
    static CoordinatorRecord record(ShareKey key, @Nullable ShareSnapshot snapshot, long nowMs) {
        return new CoordinatorRecord(
                CoordinatorRecord.encode(KEYS, key, SNAPSHOT_KEY),
                snapshot == null ? null : CoordinatorRecord.encode(VALUES, valueOf(snapshot, nowMs), VERSION));
    }

    /** Null for another type of record. */
    public static @Nullable ShareKey readKey(ByteBuffer key) {
        return key.getShort() == SNAPSHOT_KEY ? KEYS.read(key, SNAPSHOT_KEY) : null;
    }

    public static ShareSnapshot readValue(ByteBuffer bytes) {
        short version = bytes.getShort();
        if (version != VERSION) {
            throw new IllegalArgumentException("A share snapshot has the unknown version " + version);
        }
        Value value = VALUES.read(bytes, version);
        List<StateBatch> batches = value.batches.stream()
                .map(batch -> new StateBatch(
                        batch.firstOffset,
                        batch.lastOffset,
                        Objects.requireNonNull(DeliveryState.forCode(batch.deliveryState), "an unknown delivery state"),
                        batch.deliveryCount))
                .toList();
        var totals = new DeliveryTotals(value.redelivered, value.deadLettered);
        var state = new ShareState(value.stateEpoch, value.writtenEpoch, value.startOffset, batches, totals);
        return new ShareSnapshot(state, value.leaderEpoch, value.snapshotEpoch, value.createTimestamp);
    }

    private static Value valueOf(ShareSnapshot snapshot, long nowMs) {
        ShareState state = snapshot.state();
        List<Batch> batches = new ArrayList<>(state.batches().size());
        for (StateBatch batch : state.batches()) {
            batches.add(new Batch(
                    batch.firstOffset(), batch.lastOffset(), batch.state().code(), batch.deliveryCount()));
        }
        return new Value(
                snapshot.snapshotEpoch(),
                state.stateEpoch(),
                snapshot.leaderEpoch(),
                state.startOffset(),
                snapshot.summary().deliveryCompleteCount(),
                snapshot.createTimeMs(),
                nowMs,
                batches,
                state.writtenEpoch(),
                state.totals().redelivered(),
                state.totals().deadLettered());
    }
}
