package dev.klamm.group;

import dev.klamm.coordinator.Journal;
import dev.klamm.coordinator.StateRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The offsets of one group. The table changes only when a record is committed, so it never shows what may be lost. */
final class GroupOffsets {
    private final String groupId;
    private final Journal journal;
    private final Map<String, Map<Integer, CommittedOffset>> byTopic = new HashMap<>();
    private final Deque<Set<TopicPartition>> commitsInFlight = new ArrayDeque<>(1);

    GroupOffsets(String groupId, Journal journal) {
        this.groupId = groupId;
        this.journal = journal;
    }

    void commit(Map<TopicPartition, CommittedOffset> offsets, Consumer<Errors> reply) {
        if (offsets.isEmpty()) {
            reply.accept(Errors.NONE);
            return;
        }
        List<StateRecord> records = new ArrayList<>(offsets.size());
        offsets.forEach((partition, offset) -> records.add(GroupRecords.offset(groupId, partition, offset)));
        commitsInFlight.add(offsets.keySet());
        journal.write(records, (error, now) -> {
            commitsInFlight.remove();
            if (error == Errors.NONE) {
                offsets.forEach((partition, offset) -> set(partition.topic(), partition.partition(), offset));
            }
            reply.accept(error == Errors.MESSAGE_TOO_LARGE ? Errors.INVALID_COMMIT_OFFSET_SIZE : error);
        });
    }

    /** Each tombstone is a write of its own, so that no number of them is too large for a batch. */
    void delete(Collection<TopicPartition> partitions, Consumer<Errors> reply) {
        var outcomes = new Outcomes(partitions.size(), reply);
        for (TopicPartition partition : partitions) {
            journal.write(List.of(GroupRecords.offsetTombstone(groupId, partition)), (error, now) -> {
                if (error == Errors.NONE) {
                    set(partition.topic(), partition.partition(), null);
                }
                outcomes.add(error);
            });
        }
        outcomes.replyIfComplete();
    }

    /** Takes in a committed record. Null deletes. */
    void set(String topic, int partition, @Nullable CommittedOffset offset) {
        if (offset != null) {
            byTopic.computeIfAbsent(topic, name -> new HashMap<>()).put(partition, offset);
            return;
        }
        Map<Integer, CommittedOffset> partitions = byTopic.get(topic);
        if (partitions != null && partitions.remove(partition) != null && partitions.isEmpty()) {
            byTopic.remove(topic);
        }
    }

    CommittedOffset get(TopicPartition partition) {
        return byTopic.getOrDefault(partition.topic(), Map.of())
                .getOrDefault(partition.partition(), CommittedOffset.NONE);
    }

    Map<TopicPartition, CommittedOffset> all() {
        return matching(topic -> true, offset -> true);
    }

    Map<TopicPartition, CommittedOffset> matching(Predicate<String> topics, Predicate<CommittedOffset> offsets) {
        Map<TopicPartition, CommittedOffset> found = new LinkedHashMap<>();
        byTopic.forEach((topic, partitions) -> {
            if (topics.test(topic)) {
                partitions.forEach((index, offset) -> {
                    if (offsets.test(offset)) {
                        found.put(new TopicPartition(topic, index), offset);
                    }
                });
            }
        });
        return Collections.unmodifiableMap(found);
    }

    /** The topics' partitions that have an offset, or will have one by the time that a tombstone reaches the log. */
    Set<TopicPartition> partitionsOf(Predicate<String> topics) {
        Set<TopicPartition> partitions =
                new HashSet<>(matching(topics, offset -> true).keySet());
        commitsInFlight.stream()
                .flatMap(Set::stream)
                .filter(partition -> topics.test(partition.topic()))
                .forEach(partitions::add);
        return partitions;
    }

    boolean isCommitting() {
        return !commitsInFlight.isEmpty();
    }

    boolean isEmpty() {
        return byTopic.isEmpty() && !isCommitting();
    }

    /** Answers once for several writes, with an error if any of them had one. */
    private static final class Outcomes {
        private @Nullable Consumer<Errors> reply;
        private int missing;
        private Errors worst = Errors.NONE;

        Outcomes(int count, Consumer<Errors> reply) {
            this.missing = count;
            this.reply = reply;
        }

        void add(Errors error) {
            missing--;
            worst = error == Errors.NONE ? worst : error;
            replyIfComplete();
        }

        void replyIfComplete() {
            Consumer<Errors> waiting = reply;
            if (missing == 0 && waiting != null) {
                reply = null;
                waiting.accept(worst);
            }
        }
    }
}
