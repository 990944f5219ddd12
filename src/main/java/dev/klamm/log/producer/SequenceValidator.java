package dev.klamm.log.producer;

import dev.klamm.log.producer.ProducerStateManager.BatchMetadata;
import dev.klamm.log.producer.ProducerStateManager.ProducerEntry;
import dev.klamm.record.Batches;
import dev.klamm.record.TransactionMarker;
import java.nio.ByteBuffer;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.TransactionCoordinatorFencedException;
import org.jspecify.annotations.Nullable;

/** Validates a batch's sequence and epochs against a log's producer state, which it does not change. */
public final class SequenceValidator {
    private SequenceValidator() {}

    /** Returns the original if the batch is a duplicate, and null if it is to be appended. Throws if it is invalid. */
    public static @Nullable BatchMetadata check(ByteBuffer batch, AppendOrigin origin, ProducerStateManager producers) {
        if (!Batches.hasProducer(batch)) {
            return null;
        }
        ProducerEntry producer = producers.get(Batches.producerId(batch));
        if (producer == null) {
            // The producer may have expired, so any sequence is accepted. Under KIP-890 a transaction starts at 0.
            if (origin == AppendOrigin.CLIENT_V2
                    && Batches.isTransactional(batch)
                    && Batches.baseSequence(batch) != 0) {
                throw outOfOrder(batch, 0);
            }
            return null;
        }
        if (Batches.producerEpoch(batch) < producer.epoch()) {
            throw new InvalidProducerEpochException("Producer " + producer.id() + " sent a batch of its epoch "
                    + Batches.producerEpoch(batch) + ", but has already written in epoch " + producer.epoch() + ".");
        }
        if (Batches.isControl(batch)) {
            checkMarker(batch, origin, producer);
            return null;
        }
        BatchMetadata original = origin.isClient() ? checkSequence(batch, producer) : null;
        if (original == null && producer.transactionOffset() >= 0 && !Batches.isTransactional(batch)) {
            throw new InvalidTxnStateException(
                    "Producer " + producer.id() + " sent a batch outside its transaction, which is open since offset "
                            + producer.transactionOffset() + ".");
        }
        return original;
    }

    private static void checkMarker(ByteBuffer batch, AppendOrigin origin, ProducerEntry producer) {
        // With no open transaction, a marker of the current epoch is a retry. The maximum epoch cannot be bumped.
        if (origin == AppendOrigin.COORDINATOR_V2
                && Batches.producerEpoch(batch) == producer.epoch()
                && producer.transactionOffset() >= 0
                && producer.epoch() != Short.MAX_VALUE) {
            throw new InvalidProducerEpochException("The marker ends an earlier transaction of producer "
                    + producer.id() + " than the one that is open in epoch " + producer.epoch() + ".");
        }
        TransactionMarker marker = TransactionMarker.of(batch);
        if (marker != null && marker.coordinatorEpoch() < producer.coordinatorEpoch()) {
            throw new TransactionCoordinatorFencedException("The marker for producer " + producer.id()
                    + " is of coordinator epoch " + marker.coordinatorEpoch() + ", but one of epoch "
                    + producer.coordinatorEpoch() + " has already been written.");
        }
    }

    private static @Nullable BatchMetadata checkSequence(ByteBuffer batch, ProducerEntry producer) {
        BatchMetadata last = Batches.producerEpoch(batch) == producer.epoch() ? producer.last() : null;
        int expected = last == null ? 0 : ProducerStateManager.advance(last.lastSequence(), 1);
        if (Batches.baseSequence(batch) == expected) {
            return null;
        }
        if (last != null) {
            for (BatchMetadata recent : producer.recent()) {
                if (recent.lastSequence() == ProducerStateManager.lastSequence(batch)
                        && recent.offsetDelta() == Batches.lastOffsetDelta(batch)) {
                    return recent;
                }
            }
        }
        throw outOfOrder(batch, expected);
    }

    private static OutOfOrderSequenceException outOfOrder(ByteBuffer batch, int expected) {
        return new OutOfOrderSequenceException("Producer " + Batches.producerId(batch) + " sent sequence "
                + Batches.baseSequence(batch) + " in its epoch " + Batches.producerEpoch(batch)
                + ", but the next one is " + expected + ".");
    }
}
