package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.znode.ControllerEpochZnode;
import dev.klamm.zookeeper.znode.ControllerZnode;
import dev.klamm.zookeeper.znode.PartitionStateZnode;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One of two brokers accepts connections, but its own are cut. It leads one partition and follows another. */
@Tag("faults")
class OneWayLinkIT {
    private static final LinkProxies LINKS = new LinkProxies();
    private static final List<BrokerProcess> BROKERS = new ArrayList<>();
    private static Clients clients;
    private static ZooKeeperProbe zooKeeper;

    @BeforeAll
    static void startTwoBrokers(@TempDir Path root) throws IOException {
        var plan = new ClusterPlan(
                root,
                2,
                Map.of(
                        // No write may succeed merely because a lagging follower was dropped from the ISR.
                        "replica.lag.time.max.ms", "600000",
                        "listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,PEERS:PLAINTEXT",
                        "inter.broker.listener.name", "PEERS"));
        clients = new Clients(plan.bootstrapServers());
        for (int id : plan.ids()) {
            Map<String, String> settings = plan.settings(id);
            String listeners = settings.get("listeners") + ",PEERS://127.0.0.1:";
            int peerPort = Ports.free();
            settings.put("listeners", listeners + peerPort);
            settings.put("advertised.listeners", listeners + LINKS.proxy(id, peerPort));
            BROKERS.add(BrokerProcess.launch(settings).awaitBanner());
        }
        zooKeeper = ZooKeeperProbe.of(BROKERS.get(0));
    }

    @AfterAll
    static void stop() throws IOException {
        zooKeeper.close();
        BROKERS.forEach(BrokerProcess::close);
        LINKS.close();
    }

    @ParameterizedTest(name = "as the controller: {0}")
    @ValueSource(booleans = {false, true})
    void theOtherBrokerTakesOverWithOneElectionAtMost(boolean asController) throws Exception {
        int cut = asController ? controller() : 3 - controller();
        int other = 3 - cut;
        int epoch = controllerEpoch();
        String topic = "cut-" + System.nanoTime();
        clients.createTopic(new NewTopic(topic, Map.of(0, List.of(cut, other), 1, List.of(other, cut))));

        try (KafkaProducer<String, String> producer = clients.producer()) {
            write(producer, topic, "before");
            LINKS.cutCallsFrom(cut);
            // The other broker can still fetch from this one, so only the second partition delays this write.
            write(producer, topic, "during");
            await().atMost(Clients.TIMEOUT).until(() -> state(topic, 0).leader() == other);
            write(producer, topic, "after");

            assertThat(controller()).isEqualTo(other);
            assertThat(state(topic, 0).isr()).containsExactly(other);
            assertThat(state(topic, 1).isr()).containsExactly(other);
            assertThat(BROKERS.get(cut - 1).output()).contains("This broker cannot call broker " + other);
        } finally {
            LINKS.restore();
        }

        for (int partition : List.of(0, 1)) {
            await().atMost(Clients.TIMEOUT)
                    .until(() -> state(topic, partition).isr().size() == 2);
            assertThat(clients.read(topic, partition)).containsExactly("before", "during", "after");
        }
        assertThat(controllerEpoch()).isEqualTo(asController ? epoch + 1 : epoch);
    }

    private static void write(KafkaProducer<String, String> producer, String topic, String value) throws Exception {
        for (int partition : List.of(0, 1)) {
            producer.send(new ProducerRecord<>(topic, partition, null, value))
                    .get(Clients.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        }
    }

    private static PartitionStateZnode state(String topic, int partition) {
        return PartitionStateZnode.parse(read(ZnodePaths.partitionState(topic, partition)));
    }

    private static int controller() {
        return ControllerZnode.parse(read(ZnodePaths.CONTROLLER)).brokerId();
    }

    private static int controllerEpoch() {
        return ControllerEpochZnode.parse(read(ZnodePaths.CONTROLLER_EPOCH)).epoch();
    }

    private static byte[] read(String path) {
        return zooKeeper.get(path).orElseThrow().data();
    }
}
