package dev.klamm.partition;

import dev.klamm.log.Log;
import dev.klamm.record.Batches;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;

/**
 * The batches of idempotent producers that one replica manager has recently rejected. A log accepts any sequence from
 * an unknown producer, so without this the next batch in flight could be appended before the first is retried.
 */
final class AwaitedRetries {
    /** Longer than a later batch can take to arrive, including a wait for transaction verification. */
    private static final long EXPIRY_MS = 60_000;

    private static final int MAX_ENTRIES = 10_000;

    private record Sender(TopicPartition partition, long producerId, short epoch) {
        Sender(TopicPartition partition, ByteBuffer batch) {
            this(partition, Batches.producerId(batch), Batches.producerEpoch(batch));
        }
    }

    private record Refusal(int sequence, long atMs) {}

    /** Each sender's lowest rejected sequence, oldest rejection first. */
    private final Map<Sender, Refusal> refusals = new LinkedHashMap<>();

    /** The batch need not have been validated. */
    void onRefused(TopicPartition partition, ByteBuffer batch, long nowMs) {
        if (!Batches.hasSequence(batch)) {
            return;
        }
        var sender = new Sender(partition, batch);
        Refusal earlier = refusals.get(sender);
        if (earlier == null || Batches.baseSequence(batch) <= earlier.sequence) {
            refusals.remove(sender);
            refusals.put(sender, new Refusal(Batches.baseSequence(batch), nowMs));
        }
        dropExpiredAndExcess(nowMs);
    }

    boolean isEmpty() {
        return refusals.isEmpty();
    }

    /** Throws if the batch would overtake a rejected one whose retry is awaited. Clients then resend both, in order. */
    void checkOrder(Log log, ByteBuffer batch, long nowMs) {
        dropExpiredAndExcess(nowMs);
        if (!Batches.hasSequence(batch)) {
            return;
        }
        var sender = new Sender(log.partition(), batch);
        Refusal first = refusals.get(sender);
        if (first != null && Batches.baseSequence(batch) > first.sequence && !log.knowsProducer(sender.producerId)) {
            throw new OutOfOrderSequenceException("Producer %d sent sequence %d, but has yet to repeat sequence %d."
                    .formatted(sender.producerId, Batches.baseSequence(batch), first.sequence));
        }
        refusals.remove(sender);
    }

    private void dropExpiredAndExcess(long nowMs) {
        Iterator<Refusal> oldest = refusals.values().iterator();
        while (oldest.hasNext() && (nowMs - oldest.next().atMs > EXPIRY_MS || refusals.size() > MAX_ENTRIES)) {
            oldest.remove();
        }
    }
}
