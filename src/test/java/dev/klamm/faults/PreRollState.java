package dev.klamm.faults;

import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.SET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import dev.klamm.testing.ProcessCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/**
 * State that one version of the broker creates, that is left idle during a roll, and that the other version must then
 * have: settings, a commit, a group's generation, a producer's sequence, an open transaction, and a compacted log.
 */
final class PreRollState implements AutoCloseable {
    private static final int KEYS = 10;
    private static final int TIMEOUT_MS = 600_000;

    private final ProcessCluster cluster;
    private final Admin admin;
    private final Clients clients;
    private final String name;
    private final TopicPartition open;
    private final TopicPartition compacted;
    private final KafkaProducer<String, String> producer;
    private final KafkaProducer<String, String> transactionalProducer;
    private final KafkaConsumer<String, String> member;
    private ConsumerGroupMetadata membership;
    private List<String> producers;

    /** The name serves for the topics, the group and the transaction. */
    PreRollState(ProcessCluster cluster, String name) {
        this.cluster = cluster;
        this.admin = cluster.admin();
        this.clients = new Clients(cluster.bootstrapServers());
        this.name = name;
        open = new TopicPartition(name, 0);
        compacted = new TopicPartition(name + "-compacted", 0);
        producer = clients.producer(Map.of("batch.size", 256));
        transactionalProducer =
                clients.producer(Map.of("transactional.id", name, "transaction.timeout.ms", TIMEOUT_MS));
        member = clients.consumer(Map.of(
                "group.id", name,
                "enable.auto.commit", false,
                "session.timeout.ms", TIMEOUT_MS,
                "max.poll.interval.ms", TIMEOUT_MS));
    }

    static void set(Admin admin, ConfigResource resource, String key, String value) throws Exception {
        Collection<AlterConfigOp> change = List.of(new AlterConfigOp(new ConfigEntry(key, value), SET));
        admin.incrementalAlterConfigs(Map.of(resource, change)).all().get();
    }

    void create() throws Exception {
        Map<String, String> compaction =
                Map.of("cleanup.policy", "compact", "segment.bytes", "1024", "min.cleanable.dirty.ratio", "0.01");
        short replicas = (short) cluster.brokers().size();
        admin.createTopics(List.of(
                        new NewTopic(open.topic(), 1, replicas),
                        new NewTopic(compacted.topic(), 1, replicas).configs(compaction)))
                .all()
                .get();
        cluster.awaitWhole(open.topic(), compacted.topic());
        set(admin, new ConfigResource(ConfigResource.Type.TOPIC, name), "retention.ms", "123456789");
        writeAndCompact("before-roll");
        producers = producerStates();

        member.subscribe(List.of(name));
        await("the group to form", () -> {
            member.poll(Duration.ofMillis(50));
            return !member.assignment().isEmpty();
        });
        membership = member.groupMetadata();
        member.commitSync(Map.of(open, new OffsetAndMetadata(7, name)));

        transactionalProducer.initTransactions();
        transactionalProducer.beginTransaction();
        transactionalProducer.send(new ProducerRecord<>(name, "aborted")).get();
        transactionalProducer.abortTransaction();
        transactionalProducer.beginTransaction();
        transactionalProducer.send(new ProducerRecord<>(name, "before")).get();
        transactionalProducer.sendOffsetsToTransaction(Map.of(compacted, new OffsetAndMetadata(11)), membership);
    }

    void verify() throws Exception {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        assertThat(admin.describeConfigs(List.of(topic))
                        .all()
                        .get()
                        .get(topic)
                        .get("retention.ms")
                        .value())
                .isEqualTo("123456789");
        assertThat(producerStates()).isEqualTo(producers).hasSize(1);
        assertThat(latestValues().values()).hasSize(KEYS).containsOnly("before-roll");
        writeAndCompact("after-roll");
        assertThat(latestValues().values()).hasSize(KEYS).containsOnly("after-roll");

        assertThat(committedOffsets()).isEqualTo(Map.of(open, new OffsetAndMetadata(7, name)));
        assertThat(committedValues()).isEmpty();
        transactionalProducer.send(new ProducerRecord<>(name, "after")).get();
        transactionalProducer.commitTransaction();
        await("the transaction to show", () -> committedValues().equals(List.of("before", "after")));
        await(
                "its offset to show",
                () -> new OffsetAndMetadata(11).equals(committedOffsets().get(compacted)));
        member.commitSync(Map.of(open, new OffsetAndMetadata(8)));
        assertThat(member.groupMetadata()).isEqualTo(membership);
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        transactionalProducer.close(Duration.ZERO);
        member.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void writeAndCompact(String value) throws Exception {
        for (int i = 0; i < 20 * KEYS; i++) {
            var unused = producer.send(new ProducerRecord<>(compacted.topic(), "key" + i % KEYS, value));
        }
        producer.flush();
        await("a compaction", () -> clients.read(compacted.topic(), 0).size() < 10 * KEYS);
    }

    private Map<String, String> latestValues() {
        Map<String, String> latest = new HashMap<>();
        readCommitted(compacted).forEach(record -> latest.put(record.getKey(), record.getValue()));
        return latest;
    }

    private List<String> committedValues() {
        return readCommitted(open).stream().map(Map.Entry::getValue).toList();
    }

    private List<Map.Entry<String, String>> readCommitted(TopicPartition partition) {
        List<Map.Entry<String, String>> records = new ArrayList<>();
        try (var reader = clients.consumer(Map.of("isolation.level", "read_committed"))) {
            reader.assign(List.of(partition));
            long end = reader.endOffsets(List.of(partition)).get(partition);
            await("the stable end of " + partition, () -> {
                reader.poll(Duration.ofMillis(50))
                        .forEach(record -> records.add(Map.entry(String.valueOf(record.key()), record.value())));
                return reader.position(partition) >= end;
            });
        }
        return records;
    }

    private Map<TopicPartition, OffsetAndMetadata> committedOffsets() throws Exception {
        return admin.listConsumerGroupOffsets(name)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    private List<String> producerStates() throws Exception {
        return admin.describeProducers(List.of(compacted)).partitionResult(compacted).get().activeProducers().stream()
                .map(state -> state.producerId() + " " + state.producerEpoch() + " " + state.lastSequence())
                .toList();
    }

    private void await(String what, Callable<Boolean> condition) {
        cluster.await(what, Duration.ofMillis(50), condition);
    }
}
