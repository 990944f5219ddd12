package dev.klamm.faults;

import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.SET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.testing.Clients;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/**
 * State that one kind of broker makes, that nothing touches during a roll, and that the other kind must then hold:
 * settings, a commit, a group's generation, a producer's sequence, an open transaction, a compacted log, and a throttled
 * move of a log in the message formats 0 and 1.
 */
final class Luggage implements AutoCloseable {
    private static final TopicPartition ANCIENT = new TopicPartition("ancient", 0);
    private static final int ANCIENT_RECORDS = 2000;
    private static final int KEYS = 10;
    private static final int PATIENCE_MS = 600_000;
    private static final String RATE = "follower.replication.throttled.rate";

    private final MixedCluster mixed;
    private final Admin admin;
    private final Clients clients;
    private final String name;
    private final int destination;
    private final TopicPartition open;
    private final TopicPartition compacted;
    private final KafkaProducer<String, String> producer;
    private final KafkaProducer<String, String> transactor;
    private final KafkaConsumer<String, String> member;
    private ConsumerGroupMetadata membership;
    private List<String> producers;

    /** The name serves for the topics, the group and the transaction. The ancient log moves to the destination. */
    Luggage(MixedCluster mixed, String name, int destination) {
        this.mixed = mixed;
        this.admin = mixed.cluster().admin();
        this.clients = new Clients(mixed.cluster().bootstrapServers());
        this.name = name;
        this.destination = destination;
        open = new TopicPartition(name, 0);
        compacted = new TopicPartition(name + "-compacted", 0);
        producer = clients.producer(Map.of("batch.size", 256));
        transactor = clients.producer(Map.of("transactional.id", name, "transaction.timeout.ms", PATIENCE_MS));
        member = clients.consumer(Map.of(
                "group.id", name,
                "enable.auto.commit", false,
                "session.timeout.ms", PATIENCE_MS,
                "max.poll.interval.ms", PATIENCE_MS));
    }

    /** Kafka 3.9 no longer writes these formats, so the log is laid on the first broker's disk before it starts. */
    static void plantAncientLog(MixedCluster mixed) throws Exception {
        Path folder = Files.createDirectories(mixed.data(0).resolve(ANCIENT.toString()));
        try (var segment = Files.newOutputStream(folder.resolve("0".repeat(20) + ".log"))) {
            for (int offset = 0; offset < ANCIENT_RECORDS; offset += 2) {
                byte format = (byte) (offset < ANCIENT_RECORDS / 2 ? 0 : 1);
                Compression compression = offset % 20 == 0 ? Compression.gzip().build() : Compression.NONE;
                SimpleRecord[] pair = IntStream.of(offset, offset + 1)
                        .mapToObj(each -> new SimpleRecord(System.currentTimeMillis(), Utils.utf8(ancient(each))))
                        .toArray(SimpleRecord[]::new);
                segment.write(Utils.toArray(MemoryRecords.withRecords(format, offset, compression, pair)
                        .buffer()));
            }
        }
    }

    static void adoptAncientLog(MixedCluster mixed) throws Exception {
        var topic = new NewTopic(ANCIENT.topic(), Map.of(0, List.of(0)));
        mixed.cluster().admin().createTopics(List.of(topic)).all().get();
    }

    void pack() throws Exception {
        // First, since Kafka applies these a moment after it has answered.
        throttle("1000");
        set(
                new ConfigResource(ConfigResource.Type.TOPIC, ANCIENT.topic()),
                "follower.replication.throttled.replicas",
                "*");
        Map<String, String> compaction =
                Map.of("cleanup.policy", "compact", "segment.bytes", "1024", "min.cleanable.dirty.ratio", "0.01");
        admin.createTopics(List.of(
                        new NewTopic(open.topic(), 1, (short) Layout.BROKERS),
                        new NewTopic(compacted.topic(), 1, (short) Layout.BROKERS).configs(compaction)))
                .all()
                .get();
        mixed.cluster().awaitWhole(open.topic(), compacted.topic());
        set(new ConfigResource(ConfigResource.Type.TOPIC, name), "retention.ms", "123456789");
        writeAndCompact("packed");
        producers = producerStates();

        member.subscribe(List.of(name));
        mixed.await("the group to form", () -> {
            member.poll(Duration.ofMillis(50));
            return !member.assignment().isEmpty();
        });
        membership = member.groupMetadata();
        member.commitSync(Map.of(open, new OffsetAndMetadata(7, name)));

        transactor.initTransactions();
        transactor.beginTransaction();
        transactor.send(new ProducerRecord<>(name, "aborted")).get();
        transactor.abortTransaction();
        transactor.beginTransaction();
        transactor.send(new ProducerRecord<>(name, "before")).get();
        transactor.sendOffsetsToTransaction(Map.of(compacted, new OffsetAndMetadata(11)), membership);

        admin.alterPartitionReassignments(
                        Map.of(ANCIENT, Optional.of(new NewPartitionReassignment(List.of(destination)))))
                .all()
                .get();
    }

    void unpack() throws Exception {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        assertThat(admin.describeConfigs(List.of(topic))
                        .all()
                        .get()
                        .get(topic)
                        .get("retention.ms")
                        .value())
                .isEqualTo("123456789");
        assertThat(producerStates()).isEqualTo(producers).hasSize(1);
        assertThat(latestValues().values()).hasSize(KEYS).containsOnly("packed");
        writeAndCompact("unpacked");
        assertThat(latestValues().values()).hasSize(KEYS).containsOnly("unpacked");

        assertThat(committedOffsets()).isEqualTo(Map.of(open, new OffsetAndMetadata(7, name)));
        assertThat(committedValues()).isEmpty();
        transactor.send(new ProducerRecord<>(name, "after")).get();
        transactor.commitTransaction();
        mixed.await("the transaction to show", () -> committedValues().equals(List.of("before", "after")));
        mixed.await(
                "its offset to show",
                () -> new OffsetAndMetadata(11).equals(committedOffsets().get(compacted)));
        member.commitSync(Map.of(open, new OffsetAndMetadata(8)));
        assertThat(member.groupMetadata()).isEqualTo(membership);

        finishMove();
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        transactor.close(Duration.ZERO);
        member.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void finishMove() throws Exception {
        assertThat(admin.listPartitionReassignments().reassignments().get()).containsOnlyKeys(ANCIENT);
        throttle("1000000000");
        mixed.await(
                "the move to end",
                () -> MixedCluster.IDS.stream()
                        .filter(id -> Files.exists(mixed.data(id).resolve(ANCIENT.toString())))
                        .toList()
                        .equals(List.of(destination)));
        assertThat(clients.read(ANCIENT.topic(), 0))
                .isEqualTo(IntStream.range(0, ANCIENT_RECORDS)
                        .mapToObj(Luggage::ancient)
                        .toList());
    }

    private void writeAndCompact(String value) throws Exception {
        for (int i = 0; i < 20 * KEYS; i++) {
            var unused = producer.send(new ProducerRecord<>(compacted.topic(), "key" + i % KEYS, value));
        }
        producer.flush();
        mixed.await("a compaction", () -> clients.read(compacted.topic(), 0).size() < 10 * KEYS);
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
            mixed.await("the stable end of " + partition, () -> {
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

    private void throttle(String bytesPerSecond) throws Exception {
        set(new ConfigResource(ConfigResource.Type.BROKER, "" + destination), RATE, bytesPerSecond);
    }

    private void set(ConfigResource resource, String key, String value) throws Exception {
        Collection<AlterConfigOp> change = List.of(new AlterConfigOp(new ConfigEntry(key, value), SET));
        admin.incrementalAlterConfigs(Map.of(resource, change)).all().get();
    }

    private static String ancient(int offset) {
        return offset + ".".repeat(500);
    }
}
