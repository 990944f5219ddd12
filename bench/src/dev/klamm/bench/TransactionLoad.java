package dev.klamm.bench;

import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * One Java producer with its default settings, which commits ten records at a time. It speaks whichever version of
 * transactions the broker offers, and backs off as any application's producer would.
 */
final class TransactionLoad implements MeasuredLoad {
    private static final int RECORDS = 10;
    private static final byte[] VALUE = new byte[100];

    private final ProcessCluster cluster;
    private @Nullable BenchmarkTopic topic;

    TransactionLoad(ProcessCluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Map<ReportRow, Double> round(Duration duration) throws Exception {
        if (topic == null) {
            topic = BenchmarkTopic.create(cluster, 1, Map.of());
        }
        Map<String, Object> settings =
                Map.of("bootstrap.servers", cluster.bootstrapServers(), "transactional.id", topic.name());
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            producer.initTransactions();
            commit(producer, topic.name()); // The first commit opens the connections, and is not timed.
            long commits = 0;
            long startNanos = System.nanoTime();
            for (; System.nanoTime() - startNanos < duration.toNanos(); commits++) {
                commit(producer, topic.name());
            }
            return Map.of(ReportRow.TRANSACTION_RATE, commits / ((System.nanoTime() - startNanos) / 1e9));
        }
    }

    @Override
    public void cleanUp() throws Exception {
        if (topic != null) {
            topic.delete();
            topic = null;
        }
    }

    private static void commit(KafkaProducer<byte[], byte[]> producer, String topic) throws Exception {
        producer.beginTransaction();
        List<Future<RecordMetadata>> writes = Stream.generate(() -> producer.send(new ProducerRecord<>(topic, VALUE)))
                .limit(RECORDS)
                .toList();
        // On a busy machine the Java client can otherwise send EndTxn v5 ahead of the records, which any broker
        // refuses.
        producer.flush();
        producer.commitTransaction();
        for (Future<RecordMetadata> write : writes) {
            write.get();
        }
    }
}
