package dev.klamm.api.data;

import static dev.klamm.api.data.DataRequests.fetch;
import static dev.klamm.api.data.DataRequests.read;
import static dev.klamm.api.data.DataRequests.values;

import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.WireClient;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** A real broker for the tests of one request. Each test has a topic of three partitions to itself. */
abstract class SingleBrokerFixture {
    static LocalCluster cluster;
    static int topicCount;

    WireClient client;
    String topic;

    @BeforeAll
    static void startBroker() {
        cluster = LocalCluster.start(1);
    }

    @AfterAll
    static void stopBroker() {
        cluster.close();
    }

    @BeforeEach
    void connect() {
        client = DataRequests.connect(cluster, 1);
        useTopicWith(Map.of());
    }

    @AfterEach
    void disconnect() {
        client.close();
    }

    void useTopicWith(Map<String, String> settings) {
        topic = "topic-" + topicCount++;
        cluster.clients().createTopic(new NewTopic(topic, 3, (short) 1).configs(settings));
    }

    List<String> stored() {
        return values(read(client, fetch(topic, 0)));
    }
}
