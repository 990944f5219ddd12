package dev.klamm.partition;

/**
 * Asks the coordinator whether a partition belongs to a producer's current transaction.
 *
 * @param adds whether this adds the partition, as in transactions v2. Otherwise the producer must have added it
 */
public record TxnVerification(String transactionalId, long producerId, short producerEpoch, boolean adds) {}
