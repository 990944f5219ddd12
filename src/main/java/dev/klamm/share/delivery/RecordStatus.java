package dev.klamm.share.delivery;

import dev.klamm.share.state.DeliveryState;
import org.jspecify.annotations.Nullable;

/**
 * What a leader knows of a record.
 *
 * @param deliveryCount includes the delivery that a member holds
 * @param lock null unless a member holds the record, whose state is then {@code AVAILABLE}
 * @param rejected for {@code ARCHIVING}, whether a member rejected the record
 */
record RecordStatus(
        DeliveryState state, short deliveryCount, @Nullable Lock lock, boolean rejected) {
    static final RecordStatus UNDELIVERED = of(DeliveryState.AVAILABLE, (short) 0);

    record Lock(String memberId, long expiresAtMs) {}

    static RecordStatus of(DeliveryState state, short deliveryCount) {
        return new RecordStatus(state, deliveryCount, null, false);
    }

    boolean isAvailable() {
        return state == DeliveryState.AVAILABLE && lock == null;
    }

    boolean isHeldBy(String memberId) {
        return lock != null && lock.memberId.equals(memberId);
    }

    RecordStatus in(DeliveryState next) {
        return of(next, deliveryCount);
    }
}
