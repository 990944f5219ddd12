package dev.klamm.log;

import dev.klamm.log.Producers.Producer;
import dev.klamm.log.Producers.Written;
import java.nio.ByteBuffer;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.TransactionCoordinatorFencedException;
import org.jspecify.annotations.Nullable;

/** Decides whether a batch may follow what its producer has written to a log. It changes nothing. */
final class Admission {
    private Admission() {}

    /** Returns the original if the batch is a retry, and null if it is to be appended. Otherwise it throws. */
    static @Nullable Written check(ByteBuffer batch, Origin origin, Producers producers) {
        if (!Batches.hasProducer(batch)) {
            return null;
        }
        Producer producer = producers.get(Batches.producerId(batch));
        if (producer == null) {
            // It may have expired, and cannot know that: any sequence will do, unless each transaction starts anew.
            if (origin == Origin.CLIENT_V2 && Batches.isTransactional(batch) && Batches.baseSequence(batch) != 0) {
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
        Written original = origin.isClient() ? checkSequence(batch, producer) : null;
        if (original == null && producer.transactionOffset() >= 0 && !Batches.isTransactional(batch)) {
            throw new InvalidTxnStateException("Producer " + producer.id()
                    + " sent a batch outside its transaction, which is open since offset " + producer.transactionOffset()
                    + ".");
        }
        return original;
    }

    private static void checkMarker(ByteBuffer batch, Origin origin, Producer producer) {
        // With no transaction open, a marker of the present epoch is a coordinator's retry. The last epoch cannot rise.
        if (origin == Origin.COORDINATOR_V2
                && Batches.producerEpoch(batch) == producer.epoch()
                && producer.transactionOffset() >= 0
                && producer.epoch() != Short.MAX_VALUE) {
            throw new InvalidProducerEpochException("The marker ends an earlier transaction of producer " + producer.id()
                    + " than the one that is open in epoch " + producer.epoch() + ".");
        }
        Marker marker = Marker.of(batch);
        if (marker != null && marker.coordinatorEpoch() < producer.coordinatorEpoch()) {
            throw new TransactionCoordinatorFencedException("The marker for producer " + producer.id()
                    + " is of coordinator epoch " + marker.coordinatorEpoch() + ", but one of epoch "
                    + producer.coordinatorEpoch() + " has already been written.");
        }
    }

    private static @Nullable Written checkSequence(ByteBuffer batch, Producer producer) {
        Written last = Batches.producerEpoch(batch) == producer.epoch() ? producer.last() : null;
        int expected = last == null ? 0 : Producers.advance(last.lastSequence(), 1);
        if (Batches.baseSequence(batch) == expected) {
            return null;
        }
        if (last != null) {
            for (Written written : producer.recent()) {
                if (written.lastSequence() == Producers.lastSequence(batch)
                        && written.offsetDelta() == Batches.lastOffsetDelta(batch)) {
                    return written;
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
