package dev.klamm.api.admin;

import static dev.klamm.api.admin.AdminShortcuts.broker;
import static dev.klamm.api.admin.AdminShortcuts.describe;
import static dev.klamm.api.admin.AdminShortcuts.eventually;
import static dev.klamm.api.admin.AdminShortcuts.logDirs;
import static dev.klamm.api.admin.AdminShortcuts.partition;
import static dev.klamm.api.admin.AdminShortcuts.refusal;
import static dev.klamm.api.admin.AdminShortcuts.result;
import static dev.klamm.api.admin.AdminShortcuts.set;
import static dev.klamm.api.admin.AdminShortcuts.topic;
import static dev.klamm.api.admin.AdminShortcuts.unset;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.partition.OffsetLookups;
import dev.klamm.partition.ReadRequest;
import dev.klamm.protocol.Api;
import dev.klamm.protocol.Apis;
import dev.klamm.protocol.ResponseErrors;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.DeletedRecords;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.message.AlterReplicaLogDirsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** CreatePartitions, DeleteRecords and replication throttling, on two brokers. */
class ReplicaRequestsTest {
    private static LocalCluster cluster;
    private static Admin admin;

    @BeforeAll
    static void start() {
        cluster = LocalCluster.start(2, Map.of("replica.fetch.wait.max.ms", "50"));
        admin = cluster.clients().admin();
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void newPartitionsTakeWritesAtOnce() {
        create("grown", Map.of());
        result(admin.createPartitions(
                        Map.of("grown", NewPartitions.increaseTo(9)), new CreatePartitionsOptions().validateOnly(true))
                .all());
        result(grow("grown", NewPartitions.increaseTo(2, List.of(List.of(2, 1)))));
        result(grow("grown", NewPartitions.increaseTo(4)));

        cluster.clients().write("grown", 3, List.of("a"));
        eventually(() -> assertThat(
                        partition(admin, new TopicPartition("grown", 1)).replicas())
                .map(node -> node.id())
                .containsExactly(2, 1));
        assertThat(refusal(grow("grown", NewPartitions.increaseTo(4)))).isInstanceOf(InvalidPartitionsException.class);
        assertThat(refusal(grow("grown", NewPartitions.increaseTo(Integer.MAX_VALUE))))
                .isInstanceOf(InvalidPartitionsException.class);
        assertThat(refusal(grow("absent", NewPartitions.increaseTo(4))))
                .isInstanceOf(UnknownTopicOrPartitionException.class);
        for (List<List<Integer>> bad : List.of(
                List.of(List.of(1, 1)),
                List.of(List.of(1, 7)),
                List.of(List.of(1)),
                List.of(List.of(1, 2), List.of(2, 1)))) {
            assertThat(refusal(grow("grown", NewPartitions.increaseTo(5, bad))))
                    .isInstanceOf(InvalidReplicaAssignmentException.class);
        }
    }

    @Test
    void recordsAreGoneFromBothReplicasWhenTheResponseArrives() throws IOException {
        TopicPartition partition = create("cut", Map.of());
        cluster.clients().write("cut", 0, List.of("a", "b", "c", "d"));

        assertThat(refusal(deleteBefore(partition, 5))).isInstanceOf(OffsetOutOfRangeException.class);
        assertThat(refusal(deleteBefore(partition, -5))).isInstanceOf(OffsetOutOfRangeException.class);
        assertThat(result(deleteBefore(partition, 2)).lowWatermark()).isEqualTo(2);
        assertThat(startOffsetOn(2, partition)).isEqualTo(2);
        assertThat(Files.readAllLines(cluster.plan().logDir(1).resolve("log-start-offset-checkpoint")))
                .contains("cut 0 2");
        assertThat(cluster.clients().read("cut", 0)).containsExactly("c", "d");
        assertThat(result(deleteBefore(partition, 1)).lowWatermark()).isEqualTo(2);

        cluster.stopBroker(2);
        assertThat(result(deleteBefore(partition, -1)).lowWatermark()).isEqualTo(4);
        cluster.startAll();
        eventually(() -> assertThat(startOffsetOn(2, partition)).isEqualTo(4));
    }

    @Test
    void aTopicThatOnlyCompactsKeepsItsRecords() {
        TopicPartition partition = create("compacted", Map.of("cleanup.policy", "compact"));
        assertThat(refusal(deleteBefore(partition, 0))).isInstanceOf(PolicyViolationException.class);
    }

    @Test
    void everyVersionOfEachRequestIsServed() {
        create("versions", Map.of());
        var growth = new CreatePartitionsRequestData().setValidateOnly(true);
        growth.topics()
                .add(new CreatePartitionsRequestData.CreatePartitionsTopic()
                        .setName("versions")
                        .setCount(2)
                        .setAssignments(null));
        var deletion = new DeleteRecordsRequestData().setTimeoutMs(60_000);
        deletion.topics()
                .add(new DeleteRecordsRequestData.DeleteRecordsTopic()
                        .setName("versions")
                        .setPartitions(List.of(new DeleteRecordsRequestData.DeleteRecordsPartition())));
        var edit = new IncrementalAlterConfigsRequestData();
        edit.resources()
                .add(new IncrementalAlterConfigsRequestData.AlterConfigsResource()
                        .setResourceType(ConfigResource.Type.TOPIC.id())
                        .setResourceName("versions"));
        var directory = new AlterReplicaLogDirsRequestData.AlterReplicaLogDir()
                .setPath(cluster.plan().logDir(1).toString());
        directory
                .topics()
                .add(new AlterReplicaLogDirsRequestData.AlterReplicaLogDirTopic()
                        .setName("versions")
                        .setPartitions(List.of(0)));
        var move = new AlterReplicaLogDirsRequestData();
        move.dirs().add(directory);

        eventually(() -> sendInEveryVersion(Apis.DELETE_RECORDS, deletion));
        sendInEveryVersion(Apis.CREATE_PARTITIONS, growth);
        sendInEveryVersion(Apis.INCREMENTAL_ALTER_CONFIGS, edit);
        sendInEveryVersion(Apis.ALTER_REPLICA_LOG_DIRS, move);
        sendInEveryVersion(Apis.DESCRIBE_LOG_DIRS, new DescribeLogDirsRequestData().setTopics(null));
        sendInEveryVersion(Apis.LIST_CONFIG_RESOURCES, new ListConfigResourcesRequestData());
    }

    /** At one byte a second, a replica gets one fetch's worth and then has to wait for days. */
    @ParameterizedTest
    @CsvSource({"leader, 1", "follower, 2"})
    void aThrottleHoldsBackOnlyTheReplicaThatIsBehind(String side, int brokerId) {
        Map<String, String> throttled = Map.of(side + ".replication.throttled.replicas", "0:" + brokerId);
        String rate = side + ".replication.throttled.rate";
        TopicPartition behind = create(side + "-behind", throttled);
        TopicPartition inSync = create(side + "-in-sync", throttled);
        // A follower abandons its fetch whenever it starts to follow another partition, but the leader has already
        // counted those bytes. So the rate stays zero until the follower has all its partitions.
        set(admin, broker(brokerId), rate, 0);
        cluster.stopBroker(2);
        cluster.clients().write(behind.topic(), 0, Collections.nCopies(40, "x".repeat(100_000)));
        cluster.startAll();
        eventually(() -> assertThat(underReplicatedTopics()).containsExactly(behind.topic()));
        set(admin, broker(brokerId), rate, 1);
        eventually(() -> assertThat(sizeOn(2, behind)).isPositive());

        cluster.clients().write(inSync.topic(), 0, Collections.nCopies(40, "x".repeat(100_000)));
        assertThat(sizeOn(2, inSync)).isGreaterThan(4_000_000);
        assertThat(sizeOn(2, behind)).isLessThan(2_200_000);

        unset(admin, broker(brokerId), rate);
        eventually(() -> assertThat(partition(admin, behind).isr()).hasSize(2));
        assertThat(sizeOn(2, behind)).isEqualTo(sizeOn(1, behind));
        assertThat(describe(admin, broker(brokerId), rate)).isNull();
    }

    private static <Q> void sendInEveryVersion(Api<Q, ?> api, Q request) {
        ApiKeys kafkas = ApiKeys.forId(api.key());
        try (var client = new WireClient(cluster.broker(1).listeners().get(0).port())) {
            for (short version : kafkas.allVersions()) {
                assertThat(api.isFlexible(version)).isEqualTo(kafkas.requestHeaderVersion(version) == 2);
                assertThat(ResponseErrors.firstIn(client.send(api, version, request)))
                        .as("%s v%d", api, version)
                        .isZero();
            }
        }
    }

    private static TopicPartition create(String name, Map<String, String> configs) {
        cluster.clients().createTopic(new NewTopic(name, Map.of(0, List.of(1, 2))).configs(configs));
        return new TopicPartition(name, 0);
    }

    private static List<String> underReplicatedTopics() {
        return result(admin.describeTopics(result(admin.listTopics().names())).allTopicNames()).values().stream()
                .filter(topic -> topic.partitions().stream()
                        .anyMatch(each -> each.isr().size() < each.replicas().size()))
                .map(TopicDescription::name)
                .toList();
    }

    private static KafkaFuture<Void> grow(String topic, NewPartitions wanted) {
        return admin.createPartitions(Map.of(topic, wanted)).all();
    }

    private static KafkaFuture<DeletedRecords> deleteBefore(TopicPartition partition, long offset) {
        return admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
                .lowWatermarks()
                .get(partition);
    }

    private static long sizeOn(int brokerId, TopicPartition partition) {
        return logDirs(admin, brokerId)
                .get(cluster.plan().logDir(brokerId).toString())
                .replicaInfos()
                .get(partition)
                .size();
    }

    private static long startOffsetOn(int brokerId, TopicPartition partition) {
        var wanted = new ListOffsetsRequestData.ListOffsetsPartition()
                .setPartitionIndex(partition.partition())
                .setTimestamp(OffsetLookups.EARLIEST);
        var topic = new ListOffsetsRequestData.ListOffsetsTopic()
                .setName(partition.topic())
                .setPartitions(List.of(wanted));
        var request = new ListOffsetsRequestData()
                .setReplicaId(ReadRequest.Reader.DEBUGGER)
                .setTopics(List.of(topic));
        try (var client =
                new WireClient(cluster.broker(brokerId).listeners().get(0).port())) {
            return client.send(Apis.LIST_OFFSETS, request)
                    .topics()
                    .get(0)
                    .partitions()
                    .get(0)
                    .offset();
        }
    }
}
