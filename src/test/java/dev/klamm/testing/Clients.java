package dev.klamm.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Creates real Kafka clients for a cluster, with strings for keys and values. The caller closes the clients. */
public final class Clients {
    public static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final String bootstrapServers;
    private final Map<String, ?> shared;

    public Clients(String bootstrapServers) {
        this(bootstrapServers, Map.of());
    }

    /** Every client gets the shared settings, such as those of TLS and SASL. */
    public Clients(String bootstrapServers, Map<String, ?> shared) {
        this.shared = shared;
        this.bootstrapServers = bootstrapServers;
    }

    public KafkaProducer<String, String> producer() {
        return producer(Map.of());
    }

    public KafkaProducer<String, String> producer(Map<String, ?> overrides) {
        return new KafkaProducer<>(settings(Map.of(), overrides), new StringSerializer(), new StringSerializer());
    }

    /** A consumer that starts at the earliest offset, unless the overrides say otherwise. */
    public KafkaConsumer<String, String> consumer(Map<String, ?> overrides) {
        return new KafkaConsumer<>(
                settings(Map.of("auto.offset.reset", "earliest", "fetch.max.wait.ms", "100"), overrides),
                new StringDeserializer(),
                new StringDeserializer());
    }

    public Admin admin() {
        return Admin.create(settings(Map.of(), Map.of()));
    }

    public void createTopic(String name, int partitions, int replicas) {
        createTopic(new NewTopic(name, partitions, (short) replicas));
    }

    public void createTopic(NewTopic topic) {
        try (Admin admin = admin()) {
            admin.createTopics(List.of(topic))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    /** Returns once every value is acknowledged with acks=all. */
    public void write(String topic, int partition, List<String> values) {
        try (KafkaProducer<String, String> producer = producer()) {
            var acks = values.stream()
                    .map(value -> producer.send(new ProducerRecord<>(topic, partition, null, value)))
                    .toList();
            producer.flush();
            acks.forEach(ack -> assertThat(ack).succeedsWithin(TIMEOUT));
        }
    }

    /** The values of a partition, from its start to its present end. */
    public List<String> read(String topic, int partition) {
        var source = new TopicPartition(topic, partition);
        try (KafkaConsumer<String, String> consumer = consumer(Map.of())) {
            consumer.assign(List.of(source));
            long end = consumer.endOffsets(List.of(source)).get(source);
            List<String> values = new ArrayList<>();
            await().atMost(TIMEOUT)
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
                            values.add(record.value());
                        }
                        return consumer.position(source) >= end;
                    });
            return values;
        }
    }

    private Map<String, Object> settings(Map<String, ?> defaults, Map<String, ?> overrides) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.put("bootstrap.servers", bootstrapServers);
        settings.put("retry.backoff.ms", "20");
        settings.put("metric.reporters", "");
        settings.putAll(shared);
        settings.putAll(overrides);
        return settings;
    }
}
