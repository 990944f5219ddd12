package dev.klamm.api.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.awaitility.core.ThrowingRunnable;

/** A real consumer that polls on a thread of its own, commits what it reads, and notes what rebalances do to it. */
final class GroupMember implements AutoCloseable, ConsumerRebalanceListener {
    private final KafkaConsumer<String, String> consumer;
    private final CompletableFuture<Void> ended;
    private final List<String> committed = new CopyOnWriteArrayList<>();
    private final List<TopicPartition> revoked = new CopyOnWriteArrayList<>();
    private final List<String> uncommitted = new ArrayList<>();
    private volatile Set<TopicPartition> assignment = Set.of();
    private volatile int generation = -1;
    private volatile boolean closing;

    /** The group is named after the topic. */
    GroupMember(Clients clients, String topic, Map<String, String> overrides) {
        Map<String, String> settings = new HashMap<>(Map.of("group.id", topic, "enable.auto.commit", "false"));
        if (!"consumer".equals(overrides.get("group.protocol"))) {
            settings.put("heartbeat.interval.ms", "100");
        }
        settings.putAll(overrides);
        consumer = clients.consumer(settings);
        ended = CompletableFuture.runAsync(() -> read(topic), task -> new Thread(task).start());
    }

    /** The values whose offsets it has committed. */
    List<String> committed() {
        return committed;
    }

    List<TopicPartition> revoked() {
        return revoked;
    }

    Set<TopicPartition> assignment() {
        return assignment;
    }

    int generation() {
        return generation;
    }

    CompletableFuture<Void> ended() {
        return ended;
    }

    void awaitPartitions(int count) {
        eventually(() -> assertThat(assignment).hasSize(count));
    }

    void awaitCommitted(String... values) {
        eventually(() -> assertThat(committed).containsExactlyInAnyOrder(values));
    }

    /** One record to each of four partitions: the prefix, then the index. */
    static void writeToAll(Clients clients, String topic, String prefix) {
        try (var producer = clients.producer()) {
            assertThat(IntStream.range(0, 4)
                            .mapToObj(index -> producer.send(new ProducerRecord<>(topic, index, null, prefix + index)))
                            .toList())
                    .allSatisfy(sent -> assertThat(sent).succeedsWithin(Clients.TIMEOUT));
        }
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(20))
                .pollInSameThread()
                .untilAsserted(assertion);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        commit();
        revoked.addAll(partitions);
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        generation = consumer.groupMetadata().generationId();
        assignment = Set.copyOf(consumer.assignment());
    }

    @Override
    public void close() {
        closing = true;
        ended.orTimeout(Clients.TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }

    private void read(String topic) {
        try (consumer) {
            consumer.subscribe(List.of(topic), this);
            while (!closing) {
                var records = consumer.poll(Duration.ofMillis(20));
                records.forEach(record -> uncommitted.add(record.value()));
                commit();
            }
        }
    }

    /** The client refuses to commit during a cooperative rebalance. */
    private void commit() {
        try {
            if (!uncommitted.isEmpty()) {
                consumer.commitSync();
                committed.addAll(uncommitted);
                uncommitted.clear();
            }
        } catch (RebalanceInProgressException e) {
            // Tried again after the next poll.
        }
    }
}
