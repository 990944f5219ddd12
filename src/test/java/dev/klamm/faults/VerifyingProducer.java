package dev.klamm.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * An idempotent producer that numbers each partition's records from 0 and retries for longer than any fault lasts. So
 * nothing was lost, doubled or reordered exactly if every record has its number as its offset.
 */
final class VerifyingProducer implements AutoCloseable {
    private static final long INTERVAL_MS = 25;
    private static final long MAX_UNACKNOWLEDGED = 500;

    private final KafkaProducer<byte[], byte[]> producer;
    private final Consumer<String> violations;
    private final List<Long> sent = new CopyOnWriteArrayList<>(Collections.nCopies(FaultFixture.PARTITIONS, 0L));
    private final List<Long> acknowledged = new CopyOnWriteArrayList<>(sent);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> writing;
    private boolean paused;

    VerifyingProducer(String bootstrapServers, Consumer<String> violations) {
        this.violations = violations;
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", bootstrapServers,
                "enable.idempotence", true,
                "acks", "all",
                "linger.ms", 0,
                "batch.size", 1024,
                "request.timeout.ms", 2000,
                "delivery.timeout.ms", 600_000,
                "metadata.max.age.ms", 1000,
                "retry.backoff.max.ms", 200,
                "reconnect.backoff.max.ms", 200);
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        writing = timer.scheduleWithFixedDelay(this::writeToAll, 0, INTERVAL_MS, MILLISECONDS);
    }

    static byte[] valueOf(int partition, long number) {
        return ("record " + number + " of partition " + partition).getBytes(UTF_8);
    }

    synchronized void pause() {
        paused = true;
    }

    synchronized void resume() {
        paused = false;
    }

    /** The number of records, by partition. */
    List<Long> sent() {
        return List.copyOf(sent);
    }

    List<Long> acknowledged() {
        return List.copyOf(acknowledged);
    }

    @Override
    public void close() {
        writing.cancel(false);
        timer.shutdown();
        producer.close(Duration.ZERO);
    }

    private synchronized void writeToAll() {
        for (int partition = 0; partition < FaultFixture.PARTITIONS && !paused; partition++) {
            long number = sent.get(partition);
            if (number - acknowledged.get(partition) < MAX_UNACKNOWLEDGED) {
                sent.set(partition, number + 1);
                write(partition, number);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    private void write(int partition, long number) {
        try {
            producer.send(
                    new ProducerRecord<>(FaultFixture.TOPIC, partition, null, valueOf(partition, number)),
                    (stored, failure) -> onCompletion(partition, number, stored, failure));
        } catch (RuntimeException failure) {
            onCompletion(partition, number, null, failure);
        }
    }

    private void onCompletion(int partition, long number, RecordMetadata stored, Exception failure) {
        String record = "Record " + number + " of partition " + partition;
        if (failure != null) {
            violations.accept(record + " failed for good: " + failure);
        } else if (stored.offset() != number) {
            violations.accept(record + " was acknowledged at offset " + stored.offset() + ".");
        } else {
            acknowledged.set(partition, number + 1);
        }
    }
}
