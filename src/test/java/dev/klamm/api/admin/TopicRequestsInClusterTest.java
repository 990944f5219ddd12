package dev.klamm.api.admin;

import static dev.klamm.testing.Clients.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.protocol.Apis;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class TopicRequestsInClusterTest {
    private static final int TIMEOUT_MS = (int) TIMEOUT.toMillis();

    @Test
    void aNameStaysTakenUntilEveryReplicaOfItsDeletedTopicIsGone() {
        try (LocalCluster cluster = LocalCluster.planned(2, Map.of())) {
            // Broker 1 starts first, and so is the controller.
            cluster.startBroker(1);
            cluster.plan().settings(2).put("delete.topic.enable", "false");
            cluster.startAll();
            try (WireClient one = wire(cluster, 1)) {
                try (WireClient two = wire(cluster, 2)) {
                    assertThat(create(two, 2, TIMEOUT_MS).errorCode()).isZero();
                    assertThat(delete(two, 3)).isEqualTo(Errors.TOPIC_DELETION_DISABLED);
                    assertThat(delete(two, 2)).isEqualTo(Errors.INVALID_REQUEST);
                }
                cluster.stopBroker(2);

                assertThat(delete(one, 5)).isEqualTo(Errors.NONE);
                assertThat(create(one, 1, 100).errorMessage()).contains("marked for deletion");

                cluster.startBroker(2);
                await().atMost(TIMEOUT).until(() -> create(one, 1, TIMEOUT_MS).errorCode() == 0);
            }
        }
    }

    private static CreatableTopicResult create(WireClient client, int replicas, int timeoutMs) {
        CreateTopicsRequestData request = new CreateTopicsRequestData().setTimeoutMs(timeoutMs);
        request.topics()
                .add(new CreatableTopic().setName("t").setNumPartitions(2).setReplicationFactor((short) replicas));
        return client.send(Apis.CREATE_TOPICS, request).topics().find("t");
    }

    private static Errors delete(WireClient client, int version) {
        DeleteTopicsRequestData request =
                new DeleteTopicsRequestData().setTopicNames(List.of("t")).setTimeoutMs(TIMEOUT_MS);
        return Errors.forCode(client.send(Apis.DELETE_TOPICS, version, request)
                .responses()
                .find("t")
                .errorCode());
    }

    private static WireClient wire(LocalCluster cluster, int id) {
        return new WireClient(cluster.broker(id).listeners().get(0).port());
    }
}
