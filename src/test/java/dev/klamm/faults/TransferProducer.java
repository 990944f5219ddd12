package dev.klamm.faults;

import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.LongSerializer;

/**
 * Moves money between two accounts in each transaction, and commits the transfer's number as an offset of its group. It
 * aborts some, and after any error starts a new producer, as an application that crashed would.
 */
final class TransferProducer implements AutoCloseable {
    final String id;
    private final TransferChecker checker;
    private final Map<String, Object> settings;
    private final ConsumerGroupMetadata group;
    private final Random random;
    private final AtomicLong commits = new AtomicLong();
    private final Thread thread;
    private volatile boolean closed;

    TransferProducer(
            TransferChecker checker,
            ConsumerGroupMetadata group,
            String bootstrapServers,
            int timeoutMs,
            Consumer<String> violations) {
        this.id = group.groupId();
        this.checker = checker;
        this.group = group;
        this.random = new Random(id.hashCode());
        this.settings = Map.of(
                "bootstrap.servers", bootstrapServers,
                "transactional.id", id,
                "transaction.timeout.ms", timeoutMs,
                "request.timeout.ms", 2000,
                "socket.connection.setup.timeout.ms", 1000,
                "metadata.max.age.ms", 500,
                "retry.backoff.ms", 20,
                "retry.backoff.max.ms", 100,
                "reconnect.backoff.max.ms", 100,
                "metric.reporters", "");
        thread = new Thread(this::work, id);
        thread.setUncaughtExceptionHandler((ended, cause) -> violations.accept(id + " failed with " + cause));
        thread.start();
    }

    long commits() {
        return commits.get();
    }

    /** Leaves whatever transaction is open to the coordinator. */
    @Override
    public void close() throws InterruptedException {
        closed = true;
        thread.interrupt();
        thread.join();
    }

    private void work() {
        while (!closed) {
            var producer = new KafkaProducer<>(settings, new LongSerializer(), new LongSerializer());
            try {
                producer.initTransactions();
                while (!closed) {
                    transfer(producer);
                }
            } catch (KafkaException | IllegalStateException | InterruptedException expected) {
                // The transfer's outcome is unknown, and the next producer settles it.
            } finally {
                abandon(producer);
            }
        }
    }

    private void transfer(KafkaProducer<Long, Long> producer) throws InterruptedException {
        long number = checker.open(id);
        long amount = 1L + random.nextInt(100);
        int from = random.nextInt(TransferChecker.ACCOUNTS);
        int to = (from + 1 + random.nextInt(TransferChecker.ACCOUNTS - 1)) % TransferChecker.ACCOUNTS;
        producer.beginTransaction();
        post(producer, from, number, -amount);
        producer.sendOffsetsToTransaction(Map.of(TransferChecker.PROGRESS, new OffsetAndMetadata(number)), group);
        post(producer, to, number, amount);
        producer.flush(); // On a busy machine the Java client can otherwise send EndTxn ahead of the last record.
        if (random.nextInt(5) == 0) {
            producer.abortTransaction();
        } else {
            checker.onCommitRequested(number);
            producer.commitTransaction();
            checker.onCommitAcknowledged(number);
            commits.incrementAndGet();
        }
        Thread.sleep(10); // Leaves the shared cores to the brokers.
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A write that fails makes the commit fail.
    private static void post(KafkaProducer<Long, Long> producer, int account, long number, long amount) {
        producer.send(new ProducerRecord<>(TransferChecker.TOPIC, account, number, amount));
    }

    private static void abandon(KafkaProducer<Long, Long> producer) {
        try {
            producer.close(Duration.ZERO);
        } catch (InterruptException closing) {
            // It is closed all the same.
        }
    }
}
