package dev.klamm.group.offsets;

import dev.klamm.group.common.CommittedOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * One group's offsets that are in the log but wait for their transaction to end. Of two offsets for one partition, the
 * later in the log wins, even if the earlier one's transaction commits later, because compaction keeps the later.
 */
final class PendingOffsets {
    private record Pending(long position, CommittedOffset offset) {}

    private final Map<Long, Map<TopicPartition, Pending>> byProducer = new HashMap<>();
    private long nextPosition;

    /** To be called in the order of the log. */
    void add(long producerId, TopicPartition partition, CommittedOffset offset) {
        byProducer
                .computeIfAbsent(producerId, id -> new HashMap<>())
                .put(partition, new Pending(nextPosition++, offset));
    }

    /** Drops the partition's pending offsets, as a later non-transactional record overrides them. */
    void supersede(TopicPartition partition) {
        dropBefore(partition, nextPosition);
    }

    /** On a commit, passes the producer's offsets to {@code apply}. */
    void end(long producerId, boolean committed, BiConsumer<TopicPartition, CommittedOffset> apply) {
        Map<TopicPartition, Pending> ended = byProducer.remove(producerId);
        if (ended != null && committed) {
            ended.forEach((partition, pending) -> {
                dropBefore(partition, pending.position());
                apply.accept(partition, pending.offset());
            });
        }
    }

    boolean contains(TopicPartition partition) {
        return byProducer.values().stream().anyMatch(offsets -> offsets.containsKey(partition));
    }

    Stream<TopicPartition> partitions() {
        return byProducer.values().stream().flatMap(offsets -> offsets.keySet().stream());
    }

    void forEach(BiConsumer<TopicPartition, CommittedOffset> action) {
        byProducer
                .values()
                .forEach(
                        offsets -> offsets.forEach((partition, pending) -> action.accept(partition, pending.offset())));
    }

    void replaceAll(BiFunction<TopicPartition, CommittedOffset, CommittedOffset> change) {
        byProducer
                .values()
                .forEach(offsets -> offsets.replaceAll((partition, pending) ->
                        new Pending(pending.position(), change.apply(partition, pending.offset()))));
    }

    boolean isEmpty() {
        return byProducer.isEmpty();
    }

    private void dropBefore(TopicPartition partition, long position) {
        byProducer.values().removeIf(offsets -> {
            offsets.computeIfPresent(partition, (same, pending) -> pending.position() < position ? null : pending);
            return offsets.isEmpty();
        });
    }
}
