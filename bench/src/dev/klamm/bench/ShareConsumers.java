package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Java share consumers, each on a thread of its own. They join at once, but hold their first records until {@link
 * #drain}, so that the first to join does not work alone.
 */
final class ShareConsumers implements AutoCloseable {
    static final int COUNT = 8;

    /** Skips the record that {@link BenchmarkTopic#create} writes. */
    static final long FIRST_OFFSET = 1;

    private static final Duration POLL = Duration.ofMillis(100);

    private final ExecutorService threads = Executors.newFixedThreadPool(COUNT);
    private final List<Future<BitSet>> receipts;
    private final List<ByteBuffer> valuesOfBatch = new ArrayList<>();
    private final CountDownLatch started = new CountDownLatch(1);
    private final CompletableFuture<Long> drained = new CompletableFuture<>();
    private final AtomicLong received = new AtomicLong();
    private final long records;

    ShareConsumers(ProcessCluster cluster, String group, BenchmarkTopic topic, ShareShape shape) {
        records = topic.endOffset(0) - FIRST_OFFSET;
        RequestFrames.batch(
                        shape.writtenAs().recordsPerBatch(), shape.writtenAs().valueBytes())
                .records()
                .forEach(record -> valuesOfBatch.add(record.value()));
        Map<String, Object> settings = new HashMap<>(shape.settings());
        settings.put("bootstrap.servers", cluster.bootstrapServers());
        settings.put("group.id", group);
        receipts = Stream.generate(() -> threads.submit(() -> consume(settings, topic.name())))
                .limit(COUNT)
                .toList();
    }

    /** Returns the number of records, once they have arrived. */
    long drain() throws Exception {
        started.countDown();
        return drained.get(2, TimeUnit.MINUTES);
    }

    /** Waits until the consumers have left. Each must have had records, and each record one consumer. */
    void check() throws Exception {
        BitSet all = new BitSet();
        for (Future<BitSet> receipt : receipts) {
            BitSet own = receipt.get();
            if (own.isEmpty()) {
                throw new IllegalStateException("A share consumer got no record.");
            }
            all.or(own);
        }
        if (all.nextClearBit(0) != records || received.get() != records) {
            throw new IllegalStateException("Of %d records, %d arrived, in %d deliveries."
                    .formatted(records, all.cardinality(), received.get()));
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    /** Returns which records it got. */
    private BitSet consume(Map<String, Object> settings, String topic) throws InterruptedException {
        BitSet own = new BitSet();
        try (var consumer =
                new KafkaShareConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (!drained.isDone()) {
                ConsumerRecords<byte[], byte[]> polled = consumer.poll(POLL);
                if (!polled.isEmpty()) {
                    started.await();
                    polled.forEach(record -> own.set(checkedIndexOf(record)));
                    if (received.addAndGet(polled.count()) >= records) {
                        drained.complete(records);
                    }
                }
            }
            consumer.commitSync();
        } catch (RuntimeException e) {
            drained.completeExceptionally(e);
            throw e;
        }
        return own;
    }

    private int checkedIndexOf(ConsumerRecord<byte[], byte[]> record) {
        int index = Math.toIntExact(record.offset() - FIRST_OFFSET);
        if (!ByteBuffer.wrap(record.value()).equals(valuesOfBatch.get(index % valuesOfBatch.size()))) {
            throw new IllegalStateException("Offset " + record.offset() + " has another value than was written.");
        }
        return index;
    }
}
