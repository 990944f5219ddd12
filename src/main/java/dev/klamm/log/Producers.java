package dev.klamm.log;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.jspecify.annotations.Nullable;

/** What each idempotent producer last wrote to one log. It is used by one thread at a time. */
final class Producers {
    /** @param writtenMs by a broker's clock. A record's own time, which may be -1, never expires a producer. */
    record Written(int lastSequence, long lastOffset, int offsetDelta, long writtenMs) {}

    static final class Producer {
        final long id;
        final ArrayDeque<Written> recent = new ArrayDeque<>(MAX_IN_FLIGHT);
        short epoch;
        long lastWrittenMs;
        int coordinatorEpoch = -1;
        /** Where the producer's open transaction began, or -1. */
        long transactionOffset = -1;

        private Producer(long id) {
            this.id = id;
        }

        void remember(Written batch) {
            if (recent.size() == MAX_IN_FLIGHT) {
                recent.removeFirst();
            }
            recent.addLast(batch);
        }
    }

    private static final int MAX_IN_FLIGHT = 5;

    private final Map<Long, Producer> byId = new HashMap<>();
    private long lastChangeOffset;

    /** @param offset that of the snapshot from which the producers will be filled in, or 0 */
    Producers(long offset) {
        this.lastChangeOffset = offset - 1;
    }

    /** No batch past this offset has changed anything. */
    long lastChangeOffset() {
        return lastChangeOffset;
    }

    Collection<Producer> all() {
        return byId.values();
    }

    Producer getOrAdd(long id) {
        return byId.computeIfAbsent(id, Producer::new);
    }

    /** Returns the original if the batch is a retry, and null if it is the next one. Otherwise it throws. */
    @Nullable
    Written admit(ByteBuffer batch) {
        Producer producer = Batches.hasProducer(batch) ? byId.get(Batches.producerId(batch)) : null;
        if (producer == null) {
            return null; // It may have expired, and cannot know that: any sequence will do.
        }
        short epoch = Batches.producerEpoch(batch);
        if (epoch < producer.epoch) {
            throw new InvalidProducerEpochException("Producer " + producer.id + " sent a batch of its epoch " + epoch
                    + ", but has already written in epoch " + producer.epoch + ".");
        }
        Written last = epoch == producer.epoch ? producer.recent.peekLast() : null;
        int expected = last == null ? 0 : advance(last.lastSequence(), 1);
        if (Batches.baseSequence(batch) == expected) {
            return null;
        }
        if (last != null) {
            for (Written written : producer.recent) {
                if (written.lastSequence() == lastSequence(batch)
                        && written.offsetDelta() == Batches.lastOffsetDelta(batch)) {
                    return written;
                }
            }
        }
        throw new OutOfOrderSequenceException("Producer " + producer.id + " sent sequence "
                + Batches.baseSequence(batch) + " in its epoch " + epoch + ", but the next one is " + expected + ".");
    }

    /** Takes in a batch that has its place in the log. */
    void note(ByteBuffer header, long wallClockMs) {
        if (!Batches.hasProducer(header)) {
            return;
        }
        Producer producer = getOrAdd(Batches.producerId(header));
        if (producer.epoch != Batches.producerEpoch(header)) {
            producer.epoch = Batches.producerEpoch(header);
            producer.recent.clear();
        }
        producer.lastWrittenMs = Batches.hasLogAppendTime(header) ? Batches.maxTimestamp(header) : wallClockMs;
        lastChangeOffset = Batches.lastOffset(header);
        if (Batches.isControl(header)) {
            producer.transactionOffset = -1;
            return;
        }
        if (Batches.isTransactional(header) && producer.transactionOffset < 0) {
            producer.transactionOffset = Batches.baseOffset(header);
        }
        if (Batches.baseSequence(header) >= 0) {
            producer.remember(new Written(
                    lastSequence(header), lastChangeOffset, Batches.lastOffsetDelta(header), producer.lastWrittenMs));
        }
    }

    void forgetIdleSince(long wallClockMs) {
        byId.values().removeIf(producer -> producer.transactionOffset < 0 && producer.lastWrittenMs <= wallClockMs);
    }

    private static int lastSequence(ByteBuffer batch) {
        return advance(Batches.baseSequence(batch), Batches.lastOffsetDelta(batch));
    }

    /** After the greatest int, sequences go on at 0. */
    private static int advance(int sequence, int steps) {
        return (sequence + steps) & Integer.MAX_VALUE;
    }
}
