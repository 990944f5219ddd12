package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;

/**
 * Compares the outcomes that {@link TransferProducer}s got with what a read_committed consumer sees. An account is a
 * partition, and a transfer is two records whose key is its number and whose amounts cancel out.
 */
final class TransferChecker implements AutoCloseable {
    static final String TOPIC = "accounts";
    static final int ACCOUNTS = 3;
    static final List<TopicPartition> PARTITIONS = IntStream.range(0, ACCOUNTS)
            .mapToObj(index -> new TopicPartition(TOPIC, index))
            .toList();
    static final TopicPartition PROGRESS = PARTITIONS.get(0);

    private final AtomicLong lastNumber = new AtomicLong();
    private final Map<Long, String> producerIds = new ConcurrentHashMap<>();
    private final Set<Long> requested = ConcurrentHashMap.newKeySet();
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    private final Map<Long, List<Long>> seen = new HashMap<>();
    private final KafkaConsumer<Long, Long> reader;

    TransferChecker(String bootstrapServers) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                bootstrapServers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "none",
                "request.timeout.ms",
                2000,
                "metadata.max.age.ms",
                500,
                "fetch.max.wait.ms",
                100,
                "metric.reporters",
                "");
        reader = new KafkaConsumer<>(settings, new LongDeserializer(), new LongDeserializer());
        reader.assign(PARTITIONS);
        PARTITIONS.forEach(partition -> reader.seek(partition, 0));
    }

    long open(String producerId) {
        long number = lastNumber.incrementAndGet();
        producerIds.put(number, producerId);
        return number;
    }

    void onCommitRequested(long number) {
        requested.add(number);
    }

    void onCommitAcknowledged(long number) {
        acknowledged.add(number);
    }

    /** Polls once. It may be called during a fault. */
    void read() {
        reader.poll(Duration.ofMillis(10)).forEach(record -> {
            assertThat(requested.contains(record.key()))
                    .as("whether transfer %d was committed", record.key())
                    .isTrue();
            seen.computeIfAbsent(record.key(), number -> new ArrayList<>()).add(record.value());
        });
    }

    boolean hasReadUpTo(TopicPartition partition, long offset) {
        return reader.position(partition) >= offset;
    }

    /** Call this once everything has been read. */
    void verify() {
        assertThat(seen.keySet()).as("the transfers that were read").containsAll(acknowledged);
        seen.forEach((number, amounts) -> {
            assertThat(amounts).as("the postings of transfer %d", number).hasSize(2);
            assertThat(amounts.get(0) + amounts.get(1))
                    .as("the balance of transfer %d", number)
                    .isZero();
        });
    }

    long lastTransferOf(String producerId) {
        return seen.keySet().stream()
                .filter(number -> producerIds.get(number).equals(producerId))
                .max(Long::compare)
                .orElseThrow();
    }

    @Override
    public void close() {
        reader.close();
    }
}
