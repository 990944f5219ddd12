package dev.klamm.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's own idempotent producer, with short timeouts and back-offs, writing steadily to every partition with {@code
 * acks=all}. It records the longest time for which any one partition acknowledged nothing.
 */
final class PauseProbe implements AutoCloseable {
    private static final long INTERVAL_MS = 20;
    private static final byte[] VALUE = new byte[100];

    private final KafkaProducer<byte[], byte[]> producer;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> writing;
    private final long originNanos = System.nanoTime();
    private final long[] lastAckNanos;
    private final long[] lastAckedWasSentNanos;
    private long longestPauseNanos;
    private @Nullable Exception failure;

    PauseProbe(ProcessCluster cluster, BenchmarkTopic topic) {
        lastAckNanos = new long[topic.partitions()];
        lastAckedWasSentNanos = new long[topic.partitions()];
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", cluster.bootstrapServers(),
                "linger.ms", 0,
                "request.timeout.ms", 500,
                "metadata.max.age.ms", 250,
                "retry.backoff.ms", 20,
                "retry.backoff.max.ms", 50,
                "reconnect.backoff.ms", 20,
                "reconnect.backoff.max.ms", 100);
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        writing = timer.scheduleWithFixedDelay(() -> writeToAll(topic), 0, INTERVAL_MS, MILLISECONDS);
    }

    long nowNanos() {
        return System.nanoTime() - originNanos;
    }

    /** Whether every partition has acknowledged a record that was sent after the given time. */
    synchronized boolean hasPassed(long nanos) {
        if (failure != null) {
            throw new IllegalStateException("A write failed for good.", failure);
        }
        return Arrays.stream(lastAckedWasSentNanos).allMatch(sentNanos -> sentNanos > nanos);
    }

    /** Returns the longest pause since the last call. */
    synchronized double takeLongestPauseSeconds() {
        double seconds = longestPauseNanos / 1e9;
        longestPauseNanos = 0;
        return seconds;
    }

    @Override
    public void close() {
        writing.cancel(false);
        timer.shutdown();
        producer.close(Duration.ofSeconds(5));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    private void writeToAll(BenchmarkTopic topic) {
        for (int i = 0; i < topic.partitions(); i++) {
            int partition = i;
            long sentNanos = nowNanos();
            producer.send(
                    new ProducerRecord<>(topic.name(), partition, null, VALUE),
                    (written, cause) -> onCompletion(partition, sentNanos, cause));
        }
    }

    private synchronized void onCompletion(int partition, long sentNanos, @Nullable Exception cause) {
        if (cause != null) {
            failure = cause;
            return;
        }
        long nowNanos = nowNanos();
        longestPauseNanos = Math.max(longestPauseNanos, nowNanos - lastAckNanos[partition]);
        lastAckNanos[partition] = nowNanos;
        lastAckedWasSentNanos[partition] = sentNanos;
    }
}
