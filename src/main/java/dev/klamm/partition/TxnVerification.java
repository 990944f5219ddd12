package dev.klamm.partition;

/**
 * A producer's claim that a partition belongs to its present transaction.
 *
 * @param adds whether the claim itself adds the partition, as in transactions v2. Otherwise the producer must have.
 */
public record TxnVerification(String transactionalId, long producerId, short producerEpoch, boolean adds) {}
