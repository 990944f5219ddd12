package dev.klamm.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A group of two consumers that commit as they go. It may read a record again after a rebalance, but may skip none. It
 * keeps each record's leader epoch, to detect a record that was read uncommitted, truncated and then written again.
 */
final class VerifyingConsumerGroup implements AutoCloseable {
    static final String GROUP = "readers";

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration COMMIT_INTERVAL = Duration.ofMillis(300);

    private final Consumer<String> violations;
    private final List<KafkaConsumer<byte[], byte[]>> members;
    private final List<List<Integer>> epochs = Stream.<List<Integer>>generate(ArrayList::new)
            .limit(FaultFixture.PARTITIONS)
            .toList();

    VerifyingConsumerGroup(String bootstrapServers, Consumer<String> violations) {
        this.violations = violations;
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", bootstrapServers,
                "group.id", GROUP,
                "auto.offset.reset", "earliest",
                "enable.auto.commit", false,
                "session.timeout.ms", 6000,
                "heartbeat.interval.ms", 500,
                "max.poll.interval.ms", 10_000,
                "request.timeout.ms", 2000,
                "metadata.max.age.ms", 1000,
                "reconnect.backoff.max.ms", 200);
        members = Stream.generate(
                        () -> new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()))
                .limit(2)
                .toList();
        members.forEach(member -> new Thread(() -> run(member), "reader").start());
    }

    /** The number of records, by partition. */
    synchronized List<Long> read() {
        return epochs.stream().map(partition -> (long) partition.size()).toList();
    }

    /** By offset. */
    synchronized List<Integer> leaderEpochs(int partition) {
        return List.copyOf(epochs.get(partition));
    }

    @Override
    public void close() {
        members.forEach(KafkaConsumer::wakeup);
    }

    private void run(KafkaConsumer<byte[], byte[]> member) {
        try {
            member.subscribe(List.of(FaultFixture.TOPIC));
            while (true) {
                long startNanos = System.nanoTime();
                while (System.nanoTime() - startNanos < COMMIT_INTERVAL.toNanos()) {
                    member.poll(POLL).forEach(this::onRead);
                }
                commit(member);
            }
        } catch (WakeupException closing) {
            // Thrown by close(), to end the loop.
        } catch (RuntimeException failure) {
            violations.accept("A consumer failed: " + failure);
        } finally {
            member.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private static void commit(KafkaConsumer<byte[], byte[]> member) {
        try {
            member.commitSync(Duration.ofSeconds(3));
        } catch (CommitFailedException | RebalanceInProgressException | TimeoutException passing) {
            // The next commit covers these records too.
        }
    }

    private synchronized void onRead(ConsumerRecord<byte[], byte[]> record) {
        List<Integer> known = epochs.get(record.partition());
        int epoch = record.leaderEpoch().orElse(-1);
        String where = "Offset " + record.offset() + " of partition " + record.partition();
        if (!Arrays.equals(record.value(), VerifyingProducer.valueOf(record.partition(), record.offset()))) {
            violations.accept(where + " was read as " + new String(record.value(), UTF_8) + ".");
        } else if (record.offset() > known.size()) {
            violations.accept(where + " was read before offset " + known.size() + ".");
        } else if (record.offset() == known.size()) {
            known.add(epoch);
        } else if (known.get((int) record.offset()) != epoch) {
            violations.accept(where + " was read in two leader epochs.");
        }
    }
}
