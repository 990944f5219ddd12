package dev.klamm.share.delivery;

/**
 * The settings of a group that its share partitions follow.
 *
 * @param maxRecordLocks the window: how many records from the start offset on may have been delivered
 * @param maxOvershoot by how many records the rest of a batch may exceed the window
 */
public record DeliveryRules(
        int lockDurationMs,
        int deliveryCountLimit,
        int maxRecordLocks,
        int maxOvershoot,
        boolean allowsRenewal,
        boolean hasDeadLetterTopic) {
    /** Whether a record has failed so often that it is delivered with ever fewer others. */
    boolean isSuspect(int failedDeliveries) {
        return 2 * failedDeliveries >= deliveryCountLimit;
    }

    boolean isLastAttempt(int failedDeliveries) {
        return failedDeliveries + 1 >= deliveryCountLimit;
    }
}
