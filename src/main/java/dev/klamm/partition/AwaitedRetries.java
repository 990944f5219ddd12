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
 * The batches of idempotent producers that one shard has just refused. A log takes any sequence from a producer that it
 * does not know, so without this the next batch in flight could pass a first one that is about to be sent again.
 */
final class AwaitedRetries {
    /** Longer than the batches behind a refused one take to arrive, and than they wait for their coordinator. */
    private static final long PATIENCE_MS = 60_000;

    private static final int MAX_ENTRIES = 10_000;

    private record Sender(TopicPartition partition, long producerId, short epoch) {
        Sender(TopicPartition partition, ByteBuffer batch) {
            this(partition, Batches.producerId(batch), Batches.producerEpoch(batch));
        }
    }

    private record Refusal(int sequence, long atMs) {}

    /** Each sender's lowest sequence, the oldest refusal first. */
    private final Map<Sender, Refusal> refusals = new LinkedHashMap<>();

    /** The bytes need not have been checked. */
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
        forgetOldest(nowMs);
    }

    boolean isEmpty() {
        return refusals.isEmpty();
    }

    /** Throws if the batch would overtake one that is awaited. Clients then send both again, in order. */
    void checkOrder(Log log, ByteBuffer batch, long nowMs) {
        forgetOldest(nowMs);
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

    private void forgetOldest(long nowMs) {
        Iterator<Refusal> oldest = refusals.values().iterator();
        while (oldest.hasNext() && (nowMs - oldest.next().atMs > PATIENCE_MS || refusals.size() > MAX_ENTRIES)) {
            oldest.remove();
        }
    }
}
