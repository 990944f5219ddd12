package dev.klamm.api.share;

import static dev.klamm.api.share.WireMember.acquiredIn;
import static dev.klamm.api.share.WireMember.firstIn;
import static dev.klamm.share.delivery.Acknowledgement.ACCEPT;
import static dev.klamm.share.delivery.Acknowledgement.REJECT;
import static dev.klamm.share.delivery.Acknowledgement.RELEASE;
import static dev.klamm.share.delivery.Acknowledgement.RENEW;
import static dev.klamm.testing.AclCluster.ANONYMOUS;
import static dev.klamm.testing.AclCluster.done;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.protocol.Apis;
import dev.klamm.share.delivery.Acknowledgement;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.ShareFetchResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

/** Each test has a group and a topic with its own name, on one broker. */
class ShareDeliveryTest {
    private static AclCluster cluster;
    private static Admin admin;
    private static Clients clients;
    private static KafkaProducer<String, String> producer;

    private final List<WireMember> members = new ArrayList<>();
    private String name;
    private Uuid topicId;
    private int partitions;

    @BeforeAll
    static void start(@TempDir Path store) {
        cluster = new AclCluster(
                1,
                Map.ofEntries(
                        entry("allow.everyone.if.no.acl.found", "true"),
                        entry("group.share.min.record.lock.duration.ms", "1000"),
                        entry("remote.log.manager.task.interval.ms", "20"),
                        entry("group.share.assignment.interval.ms", "0"),
                        entry("group.share.min.heartbeat.interval.ms", "50"),
                        entry("group.share.heartbeat.interval.ms", "50"),
                        entry("log.cleaner.backoff.ms", "20"),
                        entry("log.flush.scheduler.interval.ms", "50"),
                        entry("remote.log.storage.system.enable", "true"),
                        entry("remote.log.storage.uri", store.toUri().toString()),
                        entry("log.retention.check.interval.ms", "20")));
        admin = cluster.root();
        clients = new Clients("127.0.0.1:" + cluster.openPort(1));
        producer = clients.producer(
                Map.of("linger.ms", 60_000, "delivery.timeout.ms", 120_000, "enable.idempotence", false));
    }

    @AfterAll
    static void stop() {
        producer.close(Duration.ZERO);
        cluster.close();
    }

    @BeforeEach
    void takeName(TestInfo test) {
        name = test.getTestMethod().orElseThrow().getName();
    }

    @AfterEach
    void disconnect() {
        members.forEach(WireMember::close);
    }

    @Test
    void fourJavaConsumersShareOnePartition() {
        create(1, Map.of());
        List<KafkaShareConsumer<String, String>> consumers =
                Stream.generate(this::javaConsumer).limit(4).toList();
        IntStream.range(0, 40).forEach(batch -> write(0, 10));
        List<Long> accepted = new ArrayList<>();
        Set<Object> workers = new HashSet<>();
        // A consumer sits out once it has had records, until all have.
        eventually().until(() -> {
            for (var consumer : consumers) {
                if (workers.size() == 4 || !workers.contains(consumer)) {
                    for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(2))) {
                        workers.add(consumer);
                        boolean fails = record.offset() % 50 == 0
                                && record.deliveryCount().orElseThrow() == 1;
                        consumer.acknowledge(record, fails ? AcknowledgeType.RELEASE : AcknowledgeType.ACCEPT);
                        if (!fails) {
                            accepted.add(record.offset());
                        }
                    }
                    assertThat(consumer.commitSync().values()).allMatch(Optional::isEmpty);
                }
            }
            return accepted.size() >= 400;
        });
        consumers.forEach(KafkaShareConsumer::close);

        assertThat(accepted)
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.range(0, 400).boxed().toList());
    }

    @Test
    void acknowledgementsAndCountsSurviveARestart() {
        create(1, Map.of());
        write(0, 6);
        WireMember ann = member();
        assertThat(ann.fetch()).isEqualTo("0-5x1");
        assertThat(List.of(
                        ann.acknowledge(1, 1, ACCEPT),
                        ann.acknowledge(2, 2, REJECT),
                        ann.acknowledge(3, 3, RELEASE),
                        ann.acknowledge(4, 4, RENEW),
                        ann.acknowledge(5, 5, Acknowledgement.GAP),
                        ann.acknowledge(4, 4, ACCEPT),
                        ann.acknowledge(0, 0, RELEASE)))
                .containsOnly(Errors.NONE);

        cluster.cluster().restart(1);

        WireMember bob = member();
        eventually().untilAsserted(() -> assertThat(bob.fetch()).isEqualTo("0-0x2 3-3x2"));
    }

    @Test
    void anExpiredLockWakesAnotherMemberAndRefusesTheFirst() {
        create(1, Map.of(), "share.record.lock.duration.ms=1000");
        write(0, 2);
        WireMember ann = member();
        assertThat(ann.fetch()).isEqualTo("0-1x1");

        assertThat(member().fetch()).isEqualTo("0-1x2");
        assertThat(ann.acknowledge(0, 1, ACCEPT)).isEqualTo(Errors.INVALID_RECORD_STATE);
    }

    @Test
    void aWaitEndsWithAnAppendALostConnectionOrAMovingWindow() {
        create(1, Map.of(), "share.partition.max.record.locks=100");
        WireMember ann = member();
        WireMember bob = member();
        WireMember cat = member();
        var first = ann.begin(request -> {});
        write(0, 100);
        assertThat(acquiredIn(ann.await(first))).isEqualTo("0-99x1");

        write(0, 5);
        var second = bob.begin(request -> {});
        ann.close();
        assertThat(acquiredIn(bob.await(second))).isEqualTo("0-99x2");

        var third = cat.begin(request -> {});
        bob.acknowledge(0, 0, ACCEPT);
        assertThat(acquiredIn(cat.await(third))).isEqualTo("100-104x1");
    }

    @Test
    void minBytesCountsAllPartitions() {
        create(2, Map.of());
        int batchBytes = 61 + 10 * 9;
        WireMember ann = member();
        write(0, 10);
        var waiting = ann.begin(request -> request.setMinBytes(batchBytes * 3 / 2));
        write(1, 10);

        assertThat(acquiredIn(ann.await(waiting))).isEqualTo("0-9x1 0-9x1");
    }

    @Test
    void aSessionsPartitionsTakeTurnsAndResponsesHoldOnlyTheirBatches() {
        create(2, Map.of());
        WireMember ann = member();
        for (int partition = 0; partition < 2; partition++) {
            write(partition, 1);
            assertThat(ann.fetch()).isEqualTo("0-0x1");
        }
        IntStream.range(0, 8).forEach(batch -> write(batch % 2, 1));

        List<Integer> served = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            var partition = firstIn(ann.send(request -> request.setMaxRecords(1)));
            assertThat(((MemoryRecords) partition.records()).records())
                    .map(record -> record.offset())
                    .containsExactly(1L + i / 2);
            served.add(partition.partitionIndex());
        }
        assertThat(served).isIn(List.of(0, 1, 0, 1), List.of(1, 0, 1, 0));
    }

    @Test
    void aGroupWithNoStateGetsNoRecords() {
        create(1, Map.of());
        write(0, 1);
        try (var stranger = new WireMember(cluster.openPort(1), "stranger", topicId, 1)) {
            assertThat(stranger.fetch()).isEqualTo("UNKNOWN_TOPIC_OR_PARTITION");
        }
    }

    @Test
    void deletedRecordsAreSkipped() {
        create(1, Map.of());
        write(0, 4);
        write(0, 4);
        WireMember ann = member();
        assertThat(acquiredIn(ann.send(request -> request.setMaxRecords(1)))).isEqualTo("0-3x1");
        done(admin.deleteRecords(Map.of(partition(), RecordsToDelete.beforeOffset(6)))
                .all());

        assertThat(ann.acknowledge(0, 3, RELEASE)).isEqualTo(Errors.NONE);
        assertThat(ann.fetch()).isEqualTo("6-7x1");
    }

    @Test
    void compactedRecordsAreSkipped() {
        create(1, Map.of("cleanup.policy", "compact", "segment.bytes", "100", "min.cleanable.dirty.ratio", "0"));
        IntStream.range(0, 5).forEach(batch -> write(0, 1));
        eventually().until(() -> clients.read(name, 0).size() == 2);

        assertThat(fetchUntil("4-4x1")).isEqualTo("3-3x1 4-4x1");
    }

    @Test
    void tieredRecordsAreDelivered() {
        create(1, Map.of("remote.storage.enable", "true", "segment.bytes", "100", "local.retention.ms", "1"));
        IntStream.range(0, 3).forEach(batch -> write(0, 1));
        eventually()
                .until(() -> done(admin.listOffsets(Map.of(partition(), OffsetSpec.earliestLocal()))
                                        .partitionResult(partition()))
                                .offset()
                        >= 2);

        assertThat(fetchUntil("2-2x1")).isEqualTo("0-0x1 1-1x1 2-2x1");
    }

    @Test
    void readCommittedSkipsAbortedRecordsAndMarkers() {
        create(1, Map.of(), "share.isolation.level=read_committed");
        WireMember ann = member();
        var waiting = ann.begin(request -> {});
        try (var writer = clients.producer(Map.of("transactional.id", name, "retry.backoff.ms", 5))) {
            writer.initTransactions();
            for (Runnable end : List.<Runnable>of(writer::abortTransaction, writer::commitTransaction)) {
                writer.beginTransaction();
                assertThat(writer.send(new ProducerRecord<>(name, "job"))).succeedsWithin(Clients.TIMEOUT);
                end.run();
            }
        }

        assertThat(acquiredIn(ann.await(waiting))).isEqualTo("2-2x1");
    }

    @Test
    void aRecreatedTopicIsNotServedUnderItsOldId() {
        create(1, Map.of());
        write(0, 2);
        WireMember ann = member();
        assertThat(ann.fetch()).isEqualTo("0-1x1");
        done(admin.deleteTopics(List.of(name)).all());
        eventually().ignoreExceptions().untilAsserted(() -> create(1, Map.of()));
        write(0, 3);

        assertThat(ann.acknowledge(0, 1, ACCEPT)).isEqualTo(Errors.UNKNOWN_TOPIC_ID);
        assertThat(ann.fetch()).isEqualTo("UNKNOWN_TOPIC_ID");
        assertThat(member().fetch()).isEqualTo("0-2x1");
    }

    @Test
    void aNewSessionSeesAnOperatorsResetAndOneBeyondTheEndSkipsNothingNew() {
        create(1, Map.of(), "share.auto.offset.reset=by_duration:PT1H");
        var old = producer.send(new ProducerRecord<>(name, 0, System.currentTimeMillis() - 7_200_000, "k", "old"));
        write(0, 2);
        assertThat(old).isDone();
        assertThat(member().fetch()).isEqualTo("1-2x1");

        done(admin.alterShareGroupOffsets(name, Map.of(partition(), 0L)).all());
        assertThat(member().fetch()).isEqualTo("0-2x1");

        done(admin.alterShareGroupOffsets(name, Map.of(partition(), 99L)).all());
        assertThat(fetchWhileWriting()).endsWith("x1").doesNotStartWith("0-");
    }

    @Test
    void latestSkipsWhatCameBeforeTheFirstFetch() {
        create(1, Map.of(), "share.auto.offset.reset=latest");
        write(0, 2);

        assertThat(fetchWhileWriting()).endsWith("x1").doesNotStartWith("0-");
    }

    @Test
    void aRejectedRecordWaitsForItsDeadLetterTopic() {
        String letters = "dlq." + name;
        create(
                1,
                Map.of(),
                "errors.deadletterqueue.topic.name=" + letters,
                "errors.deadletterqueue.copy.record.enable=true");
        write(0, 2);
        WireMember ann = member();
        assertThat(ann.fetch()).isEqualTo("0-1x1");
        assertThat(ann.acknowledge(1, 1, REJECT)).isEqualTo(Errors.NONE);

        clients.createTopic(
                new NewTopic(letters, 1, (short) 1).configs(Map.of("errors.deadletterqueue.group.enable", "true")));
        eventually().untilAsserted(() -> assertThat(clients.read(letters, 0)).containsExactly("1"));
    }

    @Test
    void aRightThatIsWithdrawnEndsTheDeliveriesOfASession() {
        create(1, Map.of());
        write(0, 1);
        WireMember ann = member();
        assertThat(ann.fetch()).isEqualTo("0-0x1");
        Supplier<String> poll = () ->
                acquiredIn(ann.send(request -> request.setMaxWaitMs(5).topics().clear()));
        assertThat(poll.get()).isEmpty();

        cluster.deny(ANONYMOUS, ResourceType.TOPIC, name, AclOperation.READ);
        eventually().until(poll::get, "TOPIC_AUTHORIZATION_FAILED"::equals);
        assertThat(ann.acknowledge(0, 0, ACCEPT)).isEqualTo(Errors.TOPIC_AUTHORIZATION_FAILED);

        cluster.removeAcls();
        eventually().until(poll::get, String::isEmpty);
        write(0, 1);
        assertThat(ann.fetch()).isEqualTo("1-1x1");
        cluster.deny(ANONYMOUS, ResourceType.GROUP, name, AclOperation.READ);
        eventually().until(poll::get, "GROUP_AUTHORIZATION_FAILED"::equals);
    }

    @Test
    void aThrottledFetchAcquiresNothing() {
        create(1, Map.of());
        write(0, 500);
        write(0, 1);
        limitFetchesTo(10.0);
        try {
            WireMember ann = member();
            assertThat(ann.fetch()).isEqualTo("0-499x1");
            ShareFetchResponseData throttled = ann.send(request -> {});
            assertThat(throttled.throttleTimeMs()).isPositive();
            assertThat(acquiredIn(throttled)).isEmpty();
        } finally {
            limitFetchesTo(null);
        }
        assertThat(member().fetch()).isEqualTo("500-500x1");
    }

    @Test
    void aFormerLeaderPointsToTheNewOneWhichKnowsWhatWasConfirmed() {
        try (var two = LocalCluster.start(2);
                Admin operator = two.clients().admin()) {
            topicId = done(operator.createTopics(List.of(new NewTopic(name, Map.of(0, List.of(1, 2)))))
                    .topicId(name));
            two.clients().write(name, 0, List.of("a", "b", "c"));
            done(operator.alterShareGroupOffsets(name, Map.of(partition(), 0L)).all());
            IntFunction<WireMember> at = id -> new WireMember(
                    Integer.parseInt(two.plan().settings(id).get("listeners").replaceAll(".*:", "")), name, topicId, 1);
            try (WireMember ann = at.apply(1);
                    WireMember bob = at.apply(2)) {
                eventually().until(ann::fetch, "0-2x1"::equals);
                assertThat(ann.acknowledge(1, 1, ACCEPT)).isEqualTo(Errors.NONE);
                var swapped = new NewPartitionReassignment(List.of(2));
                done(operator.alterPartitionReassignments(Map.of(partition(), Optional.of(swapped)))
                        .all());

                eventually()
                        .until(() ->
                                firstIn(ann.send(request -> {})).currentLeader().leaderId() == 2);
                assertThat(ann.acknowledge(0, 0, ACCEPT)).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
                eventually().until(bob::fetch, "0-0x1 2-2x1"::equals);
            }
        }
    }

    /** Makes the topic, and has the group initialize its state through a member that leaves again. */
    private void create(int partitionCount, Map<String, String> topicSettings, String... groupSettings) {
        partitions = partitionCount;
        topicId = done(admin.createTopics(List.of(new NewTopic(name, partitionCount, (short) 1).configs(topicSettings)))
                .topicId(name));
        Map<String, String> settings = new HashMap<>(Map.of("share.auto.offset.reset", "earliest"));
        Stream.of(groupSettings).map(each -> each.split("=")).forEach(pair -> settings.put(pair[0], pair[1]));
        List<AlterConfigOp> changes = settings.entrySet().stream()
                .map(each ->
                        new AlterConfigOp(new ConfigEntry(each.getKey(), each.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        done(admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.GROUP, name), changes))
                .all());
        try (var scout = new WireClient(cluster.openPort(1))) {
            scout.send(Apis.FIND_COORDINATOR, 3, new FindCoordinatorRequestData().setKey(name));
            var beat = new ShareGroupHeartbeatRequestData()
                    .setGroupId(name)
                    .setMemberId("scout")
                    .setSubscribedTopicNames(List.of(name));
            eventually()
                    .until(
                            () -> scout.send(Apis.SHARE_GROUP_HEARTBEAT, beat).assignment(),
                            assigned -> assigned != null
                                    && assigned.topicPartitions().stream()
                                            .anyMatch(topic -> topic.topicId().equals(topicId)
                                                    && topic.partitions().size() == partitionCount));
            scout.send(Apis.SHARE_GROUP_HEARTBEAT, beat.setMemberEpoch(-1));
        }
    }

    /** One batch, whose records all have the same key. */
    private void write(int partition, int count) {
        var sent = IntStream.range(0, count)
                .mapToObj(i -> producer.send(new ProducerRecord<>(name, partition, "k", "" + i)))
                .toList();
        producer.flush();
        assertThat(sent.get(count - 1)).succeedsWithin(Duration.ZERO);
    }

    private WireMember member() {
        members.add(new WireMember(cluster.openPort(1), name, topicId, partitions));
        return members.get(members.size() - 1);
    }

    private String fetchUntil(String lastRange) {
        WireMember member = member();
        String acquired = member.fetch();
        for (int i = 0; i < 5 && !acquired.endsWith(lastRange); i++) {
            acquired += " " + member.fetch();
        }
        return acquired;
    }

    /** For a start offset that is chosen at some time after the first fetch. */
    private String fetchWhileWriting() {
        WireMember member = member();
        return eventually()
                .until(
                        () -> {
                            String acquired = acquiredIn(member.send(request -> request.setMaxWaitMs(50)));
                            write(0, 1);
                            return acquired;
                        },
                        acquired -> !acquired.isEmpty());
    }

    private KafkaShareConsumer<String, String> javaConsumer() {
        var consumer = new KafkaShareConsumer<>(
                Map.<String, Object>of(
                        "bootstrap.servers",
                        "127.0.0.1:" + cluster.openPort(1),
                        "group.id",
                        name,
                        "max.poll.records",
                        10,
                        "fetch.max.wait.ms",
                        10,
                        "share.acknowledgement.mode",
                        "explicit"),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.subscribe(List.of(name));
        return consumer;
    }

    private static void limitFetchesTo(Double bytesPerSecond) {
        var client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, WireClient.CLIENT_ID));
        var change = new ClientQuotaAlteration.Op("consumer_byte_rate", bytesPerSecond);
        done(admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client, List.of(change))))
                .all());
    }

    private TopicPartition partition() {
        return new TopicPartition(name, 0);
    }

    private static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(30));
    }
}
