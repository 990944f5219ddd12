package dev.klamm.api.data;

import static dev.klamm.api.data.DataRequests.answers;
import static dev.klamm.api.data.DataRequests.append;
import static dev.klamm.api.data.DataRequests.batch;
import static dev.klamm.api.data.DataRequests.fetch;
import static dev.klamm.api.data.DataRequests.produce;
import static dev.klamm.api.data.DataRequests.read;
import static dev.klamm.api.data.DataRequests.sequenced;
import static dev.klamm.api.data.DataRequests.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Replication between real brokers. Broker N is in rack N. */
class ThreeBrokersTest {
    private static LocalCluster cluster;

    @BeforeAll
    static void startCluster() {
        cluster = LocalCluster.planned(
                3,
                Map.of(
                        "replica.selector.class", "org.apache.kafka.common.replica.RackAwareReplicaSelector",
                        "failure.detection.timeout.ms", "30000"));
        cluster.plan().ids().forEach(id -> cluster.plan().settings(id).put("broker.rack", "rack-" + id));
        cluster.startAll();
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Test
    void consumerIsSentToTheFollowerInItsRackAndReadsThere() {
        createTopic("near", List.of(1, 2, 3), Map.of());
        try (WireClient leader = DataRequests.connect(cluster, 1);
                WireClient follower = DataRequests.connect(cluster, 3)) {
            append(leader, "near", batch("a"));

            assertThat(read(leader, fetch("near", 0).setRackId("rack-3")).preferredReadReplica())
                    .isEqualTo(3);
            assertThat(values(read(leader, fetch("near", 0).setRackId("rack-1"))))
                    .containsExactly("a");
            assertThat(values(
                            read(follower, fetch("near", 0).setRackId("rack-3").setMaxWaitMs(30_000))))
                    .containsExactly("a");
        }
    }

    @Test
    void followerRefusesWritesAndNamesTheLeader() {
        createTopic("elsewhere", List.of(2, 1), Map.of());
        try (WireClient follower = DataRequests.connect(cluster, 1)) {
            var response =
                    follower.send(Apis.PRODUCE, DataRequests.PRODUCE_BY_NAME, produce("elsewhere", 1, batch("a")));

            assertThat(answers(response).get(0).errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER.code());
            assertThat(answers(response).get(0).currentLeader().leaderId()).isEqualTo(2);
            assertThat(response.nodeEndpoints().find(2).rack()).isEqualTo("rack-2");
        }
    }

    @Test
    void clusterCarriesOnWithoutABrokerAndCatchesItUp() {
        createTopic("moved", List.of(3, 1, 2), Map.of());
        createTopic("strict", List.of(1, 3), Map.of("min.insync.replicas", "2"));
        try (WireClient old = DataRequests.connect(cluster, 3)) {
            append(old, "moved", sequenced(9, 0, 0, "a"));
        }

        cluster.stopBroker(3);
        awaitIsr("moved", 1, 2);
        awaitIsr("strict", 1);
        try (WireClient client = DataRequests.connect(cluster, 1)) {
            assertThat(append(client, "moved", sequenced(9, 0, 0, "a")).baseOffset())
                    .as("a retry at the new leader")
                    .isZero();
            assertThat(append(client, "moved", sequenced(9, 0, 1, "b")).baseOffset())
                    .isEqualTo(1);
            assertThat(append(client, "strict", batch("refused")).errorCode())
                    .isEqualTo(Errors.NOT_ENOUGH_REPLICAS.code());
        }

        cluster.startBroker(3);
        awaitIsr("moved", 1, 2, 3);
        awaitIsr("strict", 1, 3);
        try (WireClient client = DataRequests.connect(cluster, 1);
                WireClient returned = DataRequests.connect(cluster, 3)) {
            assertThat(append(client, "strict", batch("taken")).baseOffset()).isZero();
            await().atMost(Clients.TIMEOUT)
                    .pollInSameThread()
                    .untilAsserted(() -> assertThat(values(read(returned, fetch("moved", 0))))
                            .containsExactly("a", "b"));
        }
    }

    private static void createTopic(String name, List<Integer> replicas, Map<String, String> settings) {
        cluster.clients().createTopic(new NewTopic(name, Map.of(0, replicas)).configs(settings));
        for (int id : replicas) {
            await().atMost(Clients.TIMEOUT)
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> cluster.broker(id).metadata().topic(name) != null);
        }
    }

    private static void awaitIsr(String topic, Integer... isr) {
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(() -> assertThat(
                                cluster.broker(1).metadata().partition(topic, 0).isr())
                        .containsExactlyInAnyOrder(isr));
    }
}
