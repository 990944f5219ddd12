package dev.klamm.api.access;

import static dev.klamm.testing.AclCluster.ANONYMOUS;
import static dev.klamm.testing.AclCluster.done;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.Clients;
import dev.klamm.testing.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** Fixture: users with rights on the topics and groups {@code own-*}, and none on the topics {@code secret*}. */
abstract class UserWithSomeRights {
    static AclCluster guarded;
    static Uuid secretId;

    @BeforeAll
    static void start() {
        guarded = new AclCluster(
                1,
                Map.of(
                        "max.request.partitions",
                        "10",
                        "group.consumer.heartbeat.interval.ms",
                        "100",
                        "group.consumer.min.heartbeat.interval.ms",
                        "100"));
        guarded.createTopics("own-a", "own-b", "own-c", "own-e", "secret", "secret_x");
        secretId = guarded.cluster().broker(1).metadata().topic("secret").id();
    }

    @AfterAll
    static void stop() {
        guarded.close();
    }

    @BeforeEach
    void allowOwnNames() {
        guarded.removeAcls();
        for (String user : List.of("alice", ANONYMOUS)) {
            guarded.allow(user, TOPIC, "own-", READ, WRITE);
            guarded.allow(user, GROUP, "own-", READ);
        }
    }

    static WireClient bobOnTheBrokersListener() {
        var client =
                new WireClient(guarded.cluster().broker(1).listeners().get(0).port());
        client.send(Apis.SASL_HANDSHAKE, new SaslHandshakeRequestData().setMechanism("PLAIN"));
        var login = new SaslAuthenticateRequestData().setAuthBytes("\0bob\0bob-password".getBytes(UTF_8));
        assertThat(client.send(Apis.SASL_AUTHENTICATE, login).errorCode()).isZero();
        return client;
    }

    static Clients clients() {
        return guarded.cluster().clients();
    }

    static TopicPartition partition(String topic) {
        return new TopicPartition(topic, 0);
    }

    @SuppressWarnings("removal") // The alternative needs a consumer in the group.
    static ConsumerGroupMetadata groupNamed(String id) {
        return new ConsumerGroupMetadata(id);
    }

    static Set<TopicPartition> offsetsOf(Admin admin, String group) {
        return done(admin.listConsumerGroupOffsets(
                                Map.of(group, new ListConsumerGroupOffsetsSpec()),
                                new ListConsumerGroupOffsetsOptions().requireStable(true))
                        .partitionsToOffsetAndMetadata(group))
                .keySet();
    }

    static void awaitAssignment(KafkaConsumer<?, ?> consumer, String... topics) {
        await().atMost(Clients.TIMEOUT).pollInSameThread().untilAsserted(() -> {
            consumer.poll(Duration.ofMillis(50));
            assertThat(consumer.assignment()).map(TopicPartition::topic).containsOnly(topics);
        });
    }

    static MetadataRequestData metadata(String... topics) {
        return new MetadataRequestData()
                .setTopics(Stream.of(topics)
                        .map(name -> new MetadataRequestTopic().setName(name))
                        .toList());
    }

    static FetchRequestData fetch(String... topics) {
        return new FetchRequestData()
                .setTopics(Stream.of(topics)
                        .map(name -> new FetchTopic()
                                .setTopic(name)
                                .setPartitions(List.of(new FetchPartition().setPartitionMaxBytes(1000))))
                        .toList());
    }

    static ProduceRequestData produce(int acks, String... topics) {
        var request = new ProduceRequestData().setAcks((short) acks).setTimeoutMs(30_000);
        for (String name : topics) {
            request.topicData()
                    .add(new TopicProduceData()
                            .setName(name)
                            .setTopicId(guarded.cluster()
                                    .broker(1)
                                    .metadata()
                                    .topic(name)
                                    .id())
                            .setPartitionData(List.of(new PartitionProduceData()
                                    .setRecords(MemoryRecords.withRecords(
                                            Compression.NONE, new SimpleRecord(new byte[1]))))));
        }
        return request;
    }
}
