package dev.klamm.api.controller;

import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Writes numbers to one partition with {@code acks=all}, one after the other, on a thread of its own. */
final class SteadyWriter implements AutoCloseable {
    private final List<String> acknowledged = Collections.synchronizedList(new ArrayList<>());
    private final KafkaProducer<String, String> producer;
    private final FutureTask<Void> writing;
    private volatile boolean stopped;

    SteadyWriter(Clients clients, TopicPartition partition) {
        producer = clients.producer();
        writing = new FutureTask<>(() -> {
            while (!stopped) {
                String value = Integer.toString(acknowledged.size());
                producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), null, value))
                        .get();
                acknowledged.add(value);
            }
            return null;
        });
        new Thread(writing, "steady-writer").start();
    }

    void awaitProgress() {
        int before = acknowledged.size();
        await().atMost(Clients.TIMEOUT).until(() -> acknowledged.size() > before || writing.isDone());
    }

    /** Stops, and returns all that was written. Throws if a write has failed. */
    List<String> finish() throws InterruptedException, ExecutionException {
        awaitProgress();
        stopped = true;
        writing.get();
        return List.copyOf(acknowledged);
    }

    @Override
    public void close() {
        stopped = true;
        producer.close(Duration.ZERO);
    }
}
