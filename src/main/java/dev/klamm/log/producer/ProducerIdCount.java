package dev.klamm.log.producer;

import dev.klamm.capacity.Capacity;
import dev.klamm.record.Batches;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.errors.PolicyViolationException;

/**
 * Counts the producers in all of a broker's open logs against {@code max.producer.ids}. Followers count too, so
 * becoming a leader adds nothing. Any thread may use it.
 */
public final class ProducerIdCount {
    private final Capacity capacity;

    /** For each producer, the number of logs that remember it. */
    private final Map<Long, Integer> logsByProducer = new ConcurrentHashMap<>();

    public ProducerIdCount(Capacity capacity) {
        this.capacity = capacity;
    }

    public Capacity capacity() {
        return capacity;
    }

    void onAdded(Long producerId) {
        logsByProducer.merge(producerId, 1, Integer::sum);
        capacity.add(1);
    }

    void onRemoved(Long producerId) {
        logsByProducer.computeIfPresent(producerId, (same, logs) -> logs == 1 ? null : logs - 1);
        capacity.add(-1);
    }

    /**
     * Throws unless a log may add the producer of a client's batch. A producer that another log knows does not count as
     * new. Nor does a transactional one: its coordinator admitted it, and its transaction may have begun on another
     * broker.
     */
    public void requireRoomFor(ByteBuffer batch) {
        boolean known = Batches.isTransactional(batch) || logsByProducer.containsKey(Batches.producerId(batch));
        String refusal = known ? capacity.refusalOfGrowth() : capacity.refusalOfNewEntry();
        if (refusal != null) {
            throw new PolicyViolationException(refusal);
        }
    }
}
