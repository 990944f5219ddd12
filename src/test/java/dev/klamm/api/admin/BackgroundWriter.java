package dev.klamm.api.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Writes numbered values to one partition without pause, until it is asked for those that were acknowledged. */
final class BackgroundWriter implements AutoCloseable {
    private static final String PADDING = " ".repeat(200);

    private final KafkaProducer<String, String> producer;
    private final List<String> acknowledged = Collections.synchronizedList(new ArrayList<>());
    private final CompletableFuture<Void> writing;
    private volatile boolean stopped;

    BackgroundWriter(Clients clients, TopicPartition partition) {
        producer = clients.producer(Map.of("linger.ms", 2));
        writing = CompletableFuture.runAsync(
                () -> {
                    while (!stopped) {
                        String value = acknowledged.size() + PADDING;
                        AdminShortcuts.result(producer.send(
                                new ProducerRecord<>(partition.topic(), partition.partition(), "key", value)));
                        acknowledged.add(value);
                    }
                },
                task -> new Thread(task, "load").start());
    }

    void awaitProgress() {
        int before = acknowledged.size();
        AdminShortcuts.eventually(() -> assertThat(acknowledged.size()).isGreaterThan(before + 5));
    }

    /** Fails if any write did. */
    List<String> stop() {
        stopped = true;
        AdminShortcuts.result(writing);
        return List.copyOf(acknowledged);
    }

    @Override
    public void close() {
        stopped = true;
        producer.close(Duration.ZERO);
    }
}
