package dev.klamm.log.producer;

/**
 * One producer's state, for DescribeProducers. The sequence and the coordinator epoch are -1 until there is one.
 *
 * @param transactionOffset where its open transaction began, or -1
 */
public record ActiveProducer(
        long id, short epoch, int lastSequence, long lastWrittenMs, int coordinatorEpoch, long transactionOffset) {}
