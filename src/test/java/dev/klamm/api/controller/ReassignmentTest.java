package dev.klamm.api.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.protocol.Ping;
import dev.klamm.protocol.ResponseErrors;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterPartitionReassignmentsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The Java Admin client moves replicas and leaders of real brokers. Broker 4 runs no ZooKeeper, so it may stop. */
class ReassignmentTest {
    private static LocalCluster cluster;
    private static Clients clients;
    private static Admin admin;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(4);
        clients = cluster.clients();
        admin = clients.admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void movesUnderAWriterLoseAndDuplicateNothing() throws Exception {
        TopicPartition partition = create("busy", 1, 2);
        List<String> written;
        try (var writer = new SteadyWriter(clients, partition)) {
            for (List<Integer> target : List.of(List.of(3, 4), List.of(1, 2, 3, 4), List.of(2), List.of(4, 1))) {
                writer.awaitProgress();
                assertThat(errorOf(move(partition, target, true))).isEqualTo(Errors.NONE);
                awaitReplicas(partition, target);
            }
            written = writer.finish();
        }

        assertThat(clients.read("busy", 0)).isEqualTo(written);
        await().atMost(Clients.TIMEOUT)
                .until(() -> Stream.of(2, 3)
                        .noneMatch(id -> Files.exists(cluster.plan().logDir(id).resolve("busy-0"))));
    }

    @Test
    void moveThatCannotEndIsListedAndCanBeCancelled() throws Exception {
        TopicPartition partition = create("stuck", 1, 4);
        cluster.stopBroker(4);
        try {
            assertThat(errorOf(move(partition, List.of(4), true))).isEqualTo(Errors.NONE);

            PartitionReassignment listed =
                    admin.listPartitionReassignments().reassignments().get().get(partition);
            assertThat(listed.replicas()).containsExactly(4, 1);
            assertThat(listed.addingReplicas()).isEmpty();
            assertThat(listed.removingReplicas()).containsExactly(1);
            var others = Set.of(new TopicPartition("stuck", 1), new TopicPartition("absent", 0));
            assertThat(admin.listPartitionReassignments(others).reassignments().get())
                    .isEmpty();

            assertThat(errorOf(cancel(partition))).isEqualTo(Errors.NONE);
            assertThat(admin.listPartitionReassignments(Set.of(partition))
                            .reassignments()
                            .get())
                    .isEmpty();
            assertThat(elect(ElectionType.PREFERRED, partition)).isEqualTo(Errors.PREFERRED_LEADER_NOT_AVAILABLE);
        } finally {
            cluster.startAll();
        }
    }

    @Test
    void badTargetsAreRefusedWithTheirCauseAndChangeNothing() throws Exception {
        TopicPartition partition = create("kept", 1, 2);

        assertThatThrownBy(move(partition, List.of(1, 9), true)::get).hasMessageContaining("broker 9 is not running");
        assertThatThrownBy(move(partition, List.of(3, 3), true)::get).hasMessageContaining("broker 3 is named twice");
        assertThat(errorOf(move(partition, List.of(-1), true))).isEqualTo(Errors.INVALID_REPLICA_ASSIGNMENT);
        assertThat(errorOf(move(partition, List.of(1, 2, 3), false))).isEqualTo(Errors.INVALID_REPLICATION_FACTOR);
        assertThat(errorOf(move(new TopicPartition("kept", 1), List.of(1), true)))
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(errorOf(cancel(partition))).isEqualTo(Errors.NO_REASSIGNMENT_IN_PROGRESS);

        assertThat(idsOf(describe(partition).replicas())).containsExactly(1, 2);
    }

    @Test
    void reorderedReplicasGetTheirPreferredLeaderByElection() throws Exception {
        TopicPartition partition = create("reordered", 1, 2);
        assertThat(elect(ElectionType.PREFERRED, partition)).isEqualTo(Errors.ELECTION_NOT_NEEDED);
        assertThat(elect(ElectionType.UNCLEAN, partition)).isEqualTo(Errors.ELECTION_NOT_NEEDED);
        assertThat(elect(ElectionType.PREFERRED, new TopicPartition("absent", 0)))
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        move(partition, List.of(2, 1), false).get();
        awaitReplicas(partition, List.of(2, 1));
        assertThat(describe(partition).leader().id()).isOne();

        assertThat(admin.electLeaders(ElectionType.PREFERRED, null).partitions().get())
                .containsEntry(partition, Optional.empty());

        await().atMost(Clients.TIMEOUT).until(() -> describe(partition).leader().id() == 2);
        assertThat(admin.electLeaders(ElectionType.PREFERRED, null).partitions().get())
                .doesNotContainKey(partition);
    }

    @Test
    void everyVersionIsServedAndOnlyByTheController() {
        int controller = cluster.broker(1).metadata().controllerId();
        var election = new ElectLeadersRequestData();
        election.topicPartitions()
                .add(new ElectLeadersRequestData.TopicPartitions()
                        .setTopic("absent")
                        .setPartitions(List.of(0)));
        try (WireClient right = connect(controller);
                WireClient wrong = connect(controller % 3 + 1)) {
            for (int version = 0; version <= 2; version++) {
                assertThat(firstErrorIn(right.send(Apis.ELECT_LEADERS, version, election)))
                        .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
                assertThat(firstErrorIn(wrong.send(Apis.ELECT_LEADERS, version, election)))
                        .isEqualTo(Errors.NOT_CONTROLLER);
            }
            for (int version = 0; version <= 1; version++) {
                var nothing = new AlterPartitionReassignmentsRequestData();
                assertThat(firstErrorIn(right.send(Apis.ALTER_PARTITION_REASSIGNMENTS, version, nothing)))
                        .isEqualTo(Errors.NONE);
                assertThat(firstErrorIn(wrong.send(Apis.ALTER_PARTITION_REASSIGNMENTS, version, nothing)))
                        .isEqualTo(Errors.NOT_CONTROLLER);
            }
            assertThat(firstErrorIn(
                            wrong.send(Apis.LIST_PARTITION_REASSIGNMENTS, new ListPartitionReassignmentsRequestData())))
                    .isEqualTo(Errors.NOT_CONTROLLER);
            assertThat(firstErrorIn(right.send(Apis.ELECT_LEADERS, election.setElectionType((byte) 7))))
                    .isEqualTo(Errors.INVALID_REQUEST);
        }
    }

    @Test
    void pingForAnEarlierIncarnationIsRefused() {
        try (WireClient broker = connect(1)) {
            assertThat(firstErrorIn(broker.send(Apis.API_VERSIONS, Ping.VERSION, Ping.of(1))))
                    .isEqualTo(Errors.STALE_BROKER_EPOCH);
            assertThat(firstErrorIn(broker.send(Apis.API_VERSIONS, Ping.VERSION, Ping.of(Long.MAX_VALUE))))
                    .isEqualTo(Errors.NONE);
        }
    }

    private static TopicPartition create(String topic, Integer... replicas) {
        var partition = new TopicPartition(topic, 0);
        clients.createTopic(new NewTopic(topic, Map.of(0, List.of(replicas))));
        awaitReplicas(partition, List.of(replicas));
        return partition;
    }

    private static KafkaFuture<Void> move(TopicPartition partition, List<Integer> target, boolean factorMayChange) {
        var options = new AlterPartitionReassignmentsOptions().allowReplicationFactorChange(factorMayChange);
        return admin.alterPartitionReassignments(
                        Map.of(partition, Optional.of(new NewPartitionReassignment(target))), options)
                .all();
    }

    private static KafkaFuture<Void> cancel(TopicPartition partition) {
        return admin.alterPartitionReassignments(Map.of(partition, Optional.empty()))
                .all();
    }

    private static Errors elect(ElectionType type, TopicPartition partition) throws Exception {
        return admin.electLeaders(type, Set.of(partition))
                .partitions()
                .get()
                .get(partition)
                .map(Errors::forException)
                .orElse(Errors.NONE);
    }

    private static void awaitReplicas(TopicPartition partition, List<Integer> replicas) {
        await().atMost(Clients.TIMEOUT).ignoreExceptions().untilAsserted(() -> {
            TopicPartitionInfo described = describe(partition);
            assertThat(idsOf(described.replicas())).isEqualTo(replicas);
            assertThat(idsOf(described.isr())).hasSameElementsAs(replicas);
            assertThat(admin.listPartitionReassignments(Set.of(partition))
                            .reassignments()
                            .get())
                    .isEmpty();
        });
    }

    private static TopicPartitionInfo describe(TopicPartition partition) throws Exception {
        return admin.describeTopics(List.of(partition.topic()))
                .allTopicNames()
                .get()
                .get(partition.topic())
                .partitions()
                .get(partition.partition());
    }

    private static List<Integer> idsOf(List<Node> nodes) {
        return nodes.stream().map(Node::id).toList();
    }

    private static Errors errorOf(KafkaFuture<Void> outcome) {
        return outcome.toCompletionStage()
                .handle((done, failure) -> failure == null ? Errors.NONE : Errors.forException(failure))
                .toCompletableFuture()
                .join();
    }

    private static Errors firstErrorIn(Object response) {
        return Errors.forCode(ResponseErrors.firstIn(response));
    }

    private static WireClient connect(int brokerId) {
        return new WireClient(
                cluster.broker(1).metadata().endpoint(brokerId, "PLAINTEXT").port());
    }
}
