package dev.klamm.bench;

import dev.klamm.testing.KlammSystem;
import dev.klamm.testing.ProcessCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;

/**
 * Writes each of many keys twice to one partition, has a broker with a small heap compact it, and checks the result.
 */
record CompactionBenchmark(ProcessCluster cluster, int keys) {
    private static final TopicPartition PARTITION = new TopicPartition("keys", 0);
    private static final Duration TIMEOUT = Duration.ofMinutes(15);

    /** The system with a small heap, and with short back-offs so that they do not count towards the measured time. */
    static KlammSystem constrained(KlammSystem klamm) {
        Stream<String> prompt = Stream.of("log.cleaner.backoff.ms=50", "log.flush.scheduler.interval.ms=50");
        return KlammSystem.of(
                klamm.jar(),
                Stream.concat(klamm.jvmFlags().stream(), Stream.of("-Xmx256m")).toList(),
                Stream.concat(prompt, klamm.overrides().stream()).toList());
    }

    Map<ReportRow, Double> run() throws Exception {
        var topic = new NewTopic(PARTITION.topic(), 1, (short) 1);
        cluster.admin().createTopics(List.of(topic)).all().get();
        write();
        long startNanos = System.nanoTime();
        compact();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        double megabytes = ProcessUsage.of(cluster).residentBytes() / 1e6;
        check();
        return Map.of(ReportRow.COMPACTION_TIME, seconds, ReportRow.COMPACTION_MEMORY, megabytes);
    }

    private void write() throws Exception {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", cluster.bootstrapServers(), "batch.size", 256 * 1024, "linger.ms", 20);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (String value : List.of("old", "new")) {
                for (int key = 0; key < keys; key++) {
                    var unused = producer.send(new ProducerRecord<>(PARTITION.topic(), 0, "key-" + key, value));
                }
            }
            producer.flush();
            // One more record rolls the segment, since the active one is never compacted.
            setTopicConfig("segment.ms", "1");
            producer.send(new ProducerRecord<>(PARTITION.topic(), 0, "last", "new"))
                    .get();
        }
    }

    private void setTopicConfig(String key, String value) throws Exception {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, PARTITION.topic());
        var change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
        cluster.admin()
                .incrementalAlterConfigs(Map.of(topic, List.of(change)))
                .all()
                .get();
    }

    private void compact() throws Exception {
        setTopicConfig("cleanup.policy", "compact");
        Path checkpoint = cluster.brokers().get(0).data().resolve("cleaner-offset-checkpoint");
        String done = PARTITION.topic() + " 0 " + 2L * keys;
        Awaitility.await("the compaction")
                .atMost(TIMEOUT)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> Files.exists(checkpoint)
                        && Files.readAllLines(checkpoint).contains(done));
    }

    /** Checks that exactly the second record of each key is left. */
    private void check() {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                cluster.bootstrapServers(),
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                100_000);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(PARTITION));
            for (long next = keys; next <= 2L * keys; ) {
                var records = consumer.poll(Duration.ofMinutes(1));
                if (records.isEmpty() && records.nextOffsets().isEmpty()) {
                    throw new IllegalStateException("The compacted log ends before offset " + next + ".");
                }
                for (ConsumerRecord<String, String> record : records) {
                    if (record.offset() != next++ || !record.value().equals("new")) {
                        throw new IllegalStateException("Offset " + (next - 1) + " was due, not " + record + ".");
                    }
                }
            }
        }
    }
}
