package dev.klamm.group;

import dev.klamm.coordinator.Journal;
import dev.klamm.coordinator.StateRecord;
import dev.klamm.partition.Enlistment;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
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
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The offsets of one group. The table changes only when a record is committed, so it never shows what may be lost. */
final class GroupOffsets {
    private record Commit(Set<TopicPartition> partitions, boolean transactional) {}

    private final String groupId;
    private final Journal journal;
    private final OpenTransactions transactions;
    /** A coordinator may hold millions, so the tables have no boxed keys and no entry objects. */
    private final Map<String, IntObjectMap<CommittedOffset>> byTopic = new HashMap<>();

    private final PendingOffsets pending = new PendingOffsets();
    private final Deque<Commit> commitsInFlight = new ArrayDeque<>(1);

    GroupOffsets(String groupId, Journal journal, OpenTransactions transactions) {
        this.groupId = groupId;
        this.journal = journal;
        this.transactions = transactions;
    }

    void commit(Map<TopicPartition, CommittedOffset> offsets, Consumer<Errors> reply) {
        write(offsets, null, (partition, offset) -> set(partition.topic(), partition.partition(), offset), reply);
    }

    void commitInTransaction(
            Enlistment producer, Map<TopicPartition, CommittedOffset> offsets, Consumer<Errors> reply) {
        write(offsets, producer, (partition, offset) -> setPending(producer.producerId(), partition, offset), reply);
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

    /** Takes in a committed record that belongs to no transaction. Null deletes. */
    void set(String topic, int partition, @Nullable CommittedOffset offset) {
        if (!pending.isEmpty()) {
            pending.supersede(new TopicPartition(topic, partition));
        }
        put(topic, partition, offset);
    }

    /** Takes in a committed record of an open transaction. */
    void setPending(long producerId, TopicPartition partition, CommittedOffset offset) {
        pending.add(producerId, partition, offset);
        transactions.add(producerId, this);
    }

    void endTransaction(long producerId, boolean committed) {
        pending.end(
                producerId, committed, (partition, offset) -> put(partition.topic(), partition.partition(), offset));
    }

    CommittedOffset get(TopicPartition partition) {
        IntObjectMap<CommittedOffset> partitions = byTopic.get(partition.topic());
        CommittedOffset offset = partitions == null ? null : partitions.get(partition.partition());
        return offset == null ? CommittedOffset.NONE : offset;
    }

    /** Whether a transaction may yet change the offset, so that whoever started from it could read records twice. */
    boolean isUnstable(TopicPartition partition) {
        return (!pending.isEmpty() && pending.contains(partition))
                || commitsInFlight.stream()
                        .anyMatch(commit ->
                                commit.transactional() && commit.partitions().contains(partition));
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

    /** The topics' partitions that have an offset, even a pending one, or will have one by the time that a tombstone reaches the log. */
    Set<TopicPartition> partitionsOf(Predicate<String> topics) {
        Set<TopicPartition> partitions =
                new HashSet<>(matching(topics, offset -> true).keySet());
        Stream.concat(pending.partitions(), commitsInFlight.stream().flatMap(commit -> commit.partitions().stream()))
                .filter(partition -> topics.test(partition.topic()))
                .forEach(partitions::add);
        return partitions;
    }

    boolean isCommitting() {
        return !commitsInFlight.isEmpty();
    }

    boolean isEmpty() {
        return byTopic.isEmpty() && pending.isEmpty() && !isCommitting();
    }

    private void write(
            Map<TopicPartition, CommittedOffset> offsets,
            @Nullable Enlistment producer,
            BiConsumer<TopicPartition, CommittedOffset> apply,
            Consumer<Errors> reply) {
        if (offsets.isEmpty()) {
            reply.accept(Errors.NONE);
            return;
        }
        List<StateRecord> records = new ArrayList<>(offsets.size());
        offsets.forEach((partition, offset) -> records.add(GroupRecords.offset(groupId, partition, offset)));
        commitsInFlight.add(new Commit(offsets.keySet(), producer != null));
        Journal.Completion completion = (error, now) -> {
            commitsInFlight.remove();
            if (error == Errors.NONE) {
                offsets.forEach(apply);
            }
            reply.accept(error == Errors.MESSAGE_TOO_LARGE ? Errors.INVALID_COMMIT_OFFSET_SIZE : error);
        };
        if (producer == null) {
            journal.write(records, completion);
        } else {
            journal.writeInTransaction(producer.producerId(), producer.producerEpoch(), records, completion);
        }
    }

    private void put(String topic, int partition, @Nullable CommittedOffset offset) {
        if (offset != null) {
            byTopic.computeIfAbsent(topic, name -> new IntObjectHashMap<>()).put(partition, offset);
            return;
        }
        IntObjectMap<CommittedOffset> partitions = byTopic.get(topic);
        if (partitions != null && partitions.remove(partition) != null && partitions.isEmpty()) {
            byTopic.remove(topic);
        }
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
