package dev.klamm.broker;

import static dev.klamm.share.state.DeliveryState.ACKNOWLEDGED;
import static dev.klamm.share.state.DeliveryState.ARCHIVING;
import static dev.klamm.testing.AclCluster.done;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.config.TopicConfigValidator;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.metadata.PartitionInfo;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.WriteDeadLetters;
import dev.klamm.share.deadletter.DeadLetterWriter;
import dev.klamm.share.deadletter.DeadLetters;
import dev.klamm.share.state.DeliveryTotals;
import dev.klamm.share.state.ShareKey;
import dev.klamm.share.state.ShareState;
import dev.klamm.share.state.ShareStateStore;
import dev.klamm.share.state.ShareSummary;
import dev.klamm.share.state.ShareUpdate;
import dev.klamm.share.state.StateBatch;
import dev.klamm.share.state.StoredTopicIds;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.Clients;
import dev.klamm.testing.WireClient;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.CoordinatorNotAvailableException;
import org.apache.kafka.common.errors.FencedLeaderEpochException;
import org.apache.kafka.common.errors.FencedStateEpochException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The share coordinators and the dead-letter topics of two brokers with ACLs, as the loops of broker 1 use them. */
class ShareStorageTest {
    private static final String STATE = InternalTopic.SHARE_GROUP_STATE;
    private static final String ENABLE = "errors.deadletterqueue.group.enable";
    private static final int HERE = 1;
    private static final int THERE = 2;

    private static AclCluster cluster;
    private static Broker broker;
    private static Clients clients;
    private static ShareStateStore store;
    private static DeadLetterWriter writer;

    @BeforeAll
    static void start(@TempDir Path remote) {
        cluster = new AclCluster(
                2,
                Map.of(
                        "share.coordinator.state.topic.num.partitions", "2",
                        "share.coordinator.state.topic.prune.interval.ms", "50",
                        "errors.deadletterqueue.auto.create.topics.enable", "true",
                        "remote.log.storage.system.enable", "true",
                        "remote.log.storage.uri", remote.toUri().toString(),
                        "remote.log.manager.task.interval.ms", "50",
                        "log.retention.check.interval.ms", "50"));
        broker = cluster.cluster().broker(HERE);
        clients = new Clients(cluster.cluster().bootstrapServers(), cluster.login("root"));
        store = onLoop(
                () -> Future.succeededFuture(broker.components().shareState().newStore()));
        writer = onLoop(
                () -> Future.succeededFuture(broker.components().shareState().newDeadLetterWriter()));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void stateIsTheSameOnEitherBrokerAndAfterAChangeOfCoordinator() {
        Uuid topicId = create("jobs", HERE, Map.of()).topicId();
        List<ShareKey> keys = IntStream.range(0, 8)
                .mapToObj(index -> new ShareKey("group:" + index / 4, topicId, index))
                .toList();
        var batches =
                List.of(new StateBatch(5, 6, ACKNOWLEDGED, (short) 1), new StateBatch(8, 8, ARCHIVING, (short) 5));
        var totals = new DeliveryTotals(4, 1);
        assertThat(forAll(keys, key -> store.read(key, 0))).containsOnly(Optional.empty());
        forAll(keys, key -> store.initialize(key, 3, ShareState.NO_OFFSET));
        var lost = List.of(new StateBatch(7, 20, ACKNOWLEDGED, (short) 1));
        forAll(
                keys,
                key -> store.write(key, new ShareUpdate(3, 1, ShareUpdate.KEEP_ALL, 2, lost, DeliveryTotals.NONE)));

        // Each key moves to the other broker, so each is reached both by a hop and by requests.
        for (PartitionInfo partition :
                broker.metadata().topic(STATE).partitions().values()) {
            var moved = new TopicPartition(STATE, partition.index());
            int next = HERE + THERE - partition.leader();
            done(cluster.root()
                    .alterPartitionReassignments(
                            Map.of(moved, Optional.of(new NewPartitionReassignment(List.of(next, partition.leader())))))
                    .all());
            until(() -> {
                cluster.root().electLeaders(ElectionType.PREFERRED, Set.of(moved));
                forAll(keys, key -> store.write(key, new ShareUpdate(3, 2, 7, 4, batches, totals)));
                return broker.metadata().partition(STATE, moved.partition()).leader() == next;
            });
        }

        assertThat(forAll(keys, key -> store.read(key, 4)))
                .containsOnly(Optional.of(new ShareState(3, 2, 4, batches, totals)));
        forAll(keys, key -> store.delete(key, 3));
        assertThat(forAll(keys, store::summarize)).containsOnly(Optional.of(new ShareSummary(3, 4, 4, 2, totals)));
        for (ShareKey key : keys) {
            assertThatThrownBy(() -> onLoop(() -> store.read(key, 3))).isInstanceOf(FencedLeaderEpochException.class);
        }
        forAll(keys, key -> store.delete(key, 4));
        assertThat(forAll(keys, store::summarize)).containsOnly(Optional.empty());
        for (ShareKey key : keys) {
            var update = new ShareUpdate(3, 4, ShareUpdate.KEEP_ALL, 9, List.of(), totals);
            assertThatThrownBy(() -> onLoop(() -> store.write(key, update)))
                    .isInstanceOf(FencedStateEpochException.class);
        }
    }

    @Test
    void theStateOfADeletedTopicIsRemoved() {
        var kept = new ShareKey("sweep", create("kept", HERE, Map.of()).topicId(), 0);
        var deleted = new ShareKey("sweep", create("deleted", HERE, Map.of()).topicId(), 0);
        forAll(List.of(kept, deleted), key -> store.initialize(key, 1, 0));
        assertThat(onLoop(() -> StoredTopicIds.read(broker.base().newZooKeeperClient())))
                .contains(kept.topicId(), deleted.topicId());

        done(cluster.root().deleteTopics(List.of("deleted")).all());

        until(() -> onLoop(() -> store.summarize(deleted)).isEmpty());
        assertThat(onLoop(() -> store.summarize(kept))).isPresent();
    }

    @Test
    void lettersHaveKafkasHeadersAndCopyWhatIsLeftAndFits() {
        TopicIdPartition source = create("orders", HERE, Map.of("compression.type", "zstd"));
        create("dlq.far", THERE, Map.of(ENABLE, "true", "max.message.bytes", "700"));
        try (var producer = clients.producer(Map.of("linger.ms", "1000", "enable.idempotence", "false"))) {
            for (String value : Arrays.asList("gone", "one", "x".repeat(1000), null, "four", "unasked")) {
                var unused = producer.send(new ProducerRecord<>("orders", "key", value));
            }
        }
        useTopic("copying", "dlq.far", true);
        assertThat(write(new DeadLetters("copying", source, 1, 4, (short) 2, true)))
                .isEqualTo(4);
        done(cluster.root()
                .deleteRecords(Map.of(source.topicPartition(), RecordsToDelete.beforeOffset(1)))
                .all());
        assertThat(write(new DeadLetters("copying", source, 0, 1, (short) 5, false)))
                .isEqualTo(2);

        List<ConsumerRecord<String, String>> letters = read("dlq.far", 6);
        assertThat(letters)
                .map(letter -> header(letter, "offset") + " " + letter.key() + " " + letter.value())
                .containsExactly("1 key one", "2 null null", "3 key null", "4 key four", "0 null null", "1 key one");
        assertThat(letters.get(0).headers())
                .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                .containsExactly(
                        "__dlq.errors.topic=orders",
                        "__dlq.errors.partition=0",
                        "__dlq.errors.offset=1",
                        "__dlq.errors.group=copying",
                        "__dlq.errors.delivery.count=2",
                        "__dlq.errors.message=Offset rejected by client.");
        assertThat(header(letters.get(5), "message")).isEqualTo("Offset delivery count exceeded the threshold.");
    }

    @Test
    void aMissingTopicIsCreatedAndManyLettersTakeSeveralBatches() {
        TopicIdPartition source = create("many", HERE, Map.of());
        useTopic("plain", "dlq.new", false);

        assertThat(write(new DeadLetters("plain", source, 0, 4999, (short) 1, true)))
                .isEqualTo(5000);

        List<ConsumerRecord<String, String>> letters = read("dlq.new", 5000);
        assertThat(letters)
                .allMatch(letter ->
                        letter.value() == null && header(letter, "offset").equals(Long.toString(letter.offset())));
    }

    @Test
    void aRecordIsCopiedFromTheRemoteTier() {
        TopicIdPartition source = create(
                "tiered",
                HERE,
                Map.of("remote.storage.enable", "true", "segment.bytes", "1024", "local.retention.ms", "1"));
        create("dlq.tiered", HERE, Map.of(ENABLE, "true"));
        List<String> values = List.of("a".repeat(600), "b".repeat(600));
        try (var producer = clients.producer(Map.of("batch.size", "0", "enable.idempotence", "false"))) {
            values.forEach(value -> assertThat(producer.send(new ProducerRecord<>("tiered", value)))
                    .succeedsWithin(Clients.TIMEOUT));
        }
        until(() -> onLoop(() -> broker.components()
                .data()
                .partitions()
                .withReplica(
                        source.topicPartition(),
                        replica -> Future.succeededFuture(replica.log().startOffset() > 0))));
        useTopic("old", "dlq.tiered", true);

        assertThat(write(new DeadLetters("old", source, 0, 1, (short) 1, true))).isEqualTo(2);

        assertThat(read("dlq.tiered", 2)).map(ConsumerRecord::value).isEqualTo(values);
    }

    @Test
    void aGroupCannotWriteToATopicThatIsNotMeantForIt() {
        var letters = new DeadLetters("stray", create("payments", HERE, Map.of(ENABLE, "true")), 0, 0, (short) 1, true);
        create("dlq.closed", THERE, Map.of());
        clients.write("payments", 0, List.of("one"));
        assertThat(write(letters)).isZero();
        Map.of("ledger", "must begin with 'dlq.'", "_schemas", "reserved", "dlq.closed", ENABLE + "=true")
                .forEach((topic, advice) -> {
                    useTopic("stray", topic, false);
                    assertThatThrownBy(() -> write(letters)).hasMessageContainingAll(topic, advice);
                });
        assertThat(broker.metadata().topic("ledger")).isNull();
    }

    @Test
    void aRecordLeavesACycleOfDeadLetterTopics() {
        List<TopicIdPartition> cycle = List.of(
                create("dlq.ping", HERE, Map.of(ENABLE, "true")), create("dlq.pong", HERE, Map.of(ENABLE, "true")));
        clients.write("dlq.ping", 0, List.of("ball"));
        useTopic("player", "dlq.ping", false);
        assertThat(write(new DeadLetters("player", cycle.get(0), 0, 0, (short) 1, true)))
                .isZero();

        List<Integer> written = new ArrayList<>();
        for (int hop = 0; hop < 8; hop++) {
            useTopic("player", cycle.get((hop + 1) % 2).topic(), false);
            written.add(write(new DeadLetters("player", cycle.get(hop % 2), hop / 2, hop / 2, (short) 1, true)));
        }
        assertThat(written).containsExactly(1, 1, 1, 1, 1, 1, 1, 0);
    }

    @Test
    void clusterActionIsAllThatABrokerNeeds() {
        create("dlq.guarded", THERE, Map.of(ENABLE, "true"));
        ByteBuffer batch = MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(new byte[1]))
                .buffer();
        var request = new WriteDeadLetters.Request("dlq.guarded", 0, Utils.toArray(batch));
        try (var wire = new WireClient(cluster.openPort(THERE))) {
            assertThat(wire.send(Apis.WRITE_DEAD_LETTERS, request).errorCode())
                    .isEqualTo(Errors.CLUSTER_AUTHORIZATION_FAILED.code());
            cluster.allow(AclCluster.ANONYMOUS, ResourceType.CLUSTER, "kafka-cluster", AclOperation.CLUSTER_ACTION);
            until(() -> wire.send(Apis.WRITE_DEAD_LETTERS, request).errorCode() == Errors.NONE.code());

            create("__reserved", THERE, Map.of(ENABLE, "true"));
            var reserved = new WriteDeadLetters.Request("__reserved", 0, request.batch());
            assertThat(wire.send(Apis.WRITE_DEAD_LETTERS, reserved).errorMessage())
                    .contains("Its name is reserved");
        }
    }

    @Test
    void onlyAFinalizedClusterHasDeadLetterTopics() {
        assertThatThrownBy(() -> TopicConfigValidator.checkDeadLetters(false, Map.of(ENABLE, "true")))
                .hasMessageContaining("klamm finalize");
    }

    private static TopicIdPartition create(String name, int leader, Map<String, String> configs) {
        Uuid id = done(cluster.root()
                .createTopics(List.of(new NewTopic(name, Map.of(0, List.of(leader))).configs(configs)))
                .topicId(name));
        until(() -> Stream.of(HERE, THERE)
                .allMatch(each -> cluster.cluster().broker(each).metadata().topic(name) != null));
        return new TopicIdPartition(id, 0, name);
    }

    /** Bypasses the checks of AlterConfigs, as a change of the broker's or the topic's settings after them does. */
    private static void useTopic(String group, String topic, boolean copies) {
        broker.components()
                .settings()
                .groupOverrides()
                .set(
                        group,
                        Map.of(
                                "errors.deadletterqueue.topic.name",
                                topic,
                                "errors.deadletterqueue.copy.record.enable",
                                Boolean.toString(copies)));
    }

    private static int write(DeadLetters letters) {
        return onLoop(() -> writer.write(letters));
    }

    private static List<ConsumerRecord<String, String>> read(String topic, int count) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (var consumer = clients.consumer(Map.of("max.poll.records", "10000", "fetch.max.wait.ms", "10"))) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                return records.size() >= count;
            });
        }
        return records;
    }

    private static String header(ConsumerRecord<String, String> letter, String name) {
        return new String(letter.headers().lastHeader("__dlq.errors." + name).value(), UTF_8);
    }

    /** Makes the calls in one turn of the loop, so that they share requests. Like any caller, it repeats them after a stall. */
    private static <T> List<T> forAll(List<ShareKey> keys, Function<ShareKey, Future<T>> call) {
        return await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .ignoreException(CoordinatorNotAvailableException.class)
                .until(
                        () -> onLoop(() ->
                                Future.all(keys.stream().map(call).toList()).map(all -> all.<T>list())),
                        Objects::nonNull);
    }

    private static <T> T onLoop(Supplier<Future<T>> work) {
        try {
            return broker.base()
                    .loop()
                    .call(work)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .orTimeout(Clients.TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Clients.TIMEOUT)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .until(condition);
    }
}
