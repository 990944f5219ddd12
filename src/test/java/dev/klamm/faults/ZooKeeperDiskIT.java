package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.ZooKeeperException;
import dev.klamm.zookeeper.znode.Write;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A limit on the size of a broker's files tears a transaction of its ZooKeeper, as a full disk does. */
@Tag("faults")
@EnabledOnOs(OS.LINUX)
class ZooKeeperDiskIT {
    private static final int LIMIT_BYTES = 200_000;
    private static final byte[] DATA = new byte[7000];

    @TempDir
    Path root;

    private final HttpClient http = HttpClient.newHttpClient();
    private final List<BrokerProcess> brokers = new ArrayList<>();
    private final List<String> acknowledged = new ArrayList<>();

    @AfterEach
    void stop() {
        brokers.forEach(BrokerProcess::close);
    }

    @Test
    void aLoneServerSaysWhyItHasStoppedAndComesBackWithAllThatItAcknowledged() throws Exception {
        var plan = launch(1);
        BrokerProcess broker = brokers.get(0);
        var clients = new Clients(plan.bootstrapServers());
        clients.createTopic("before", 1, 1);
        clients.write("before", 0, List.of("first"));

        try (var probe = ZooKeeperProbe.of(broker)) {
            limit(broker, Integer.toString(LIMIT_BYTES));
            assertThatThrownBy(() -> writePastTheLimit(probe)).isInstanceOf(ZooKeeperException.class);
            assertSaysWhy(broker);
            assertThat(get(broker, "/health/ready").statusCode()).isEqualTo(200);
            clients.write("before", 0, List.of("second"));

            limit(broker, "unlimited");
            clients.createTopic("after", 1, 1);
            assertRecovers(broker);
        }

        broker.kill();
        brokers.add(BrokerProcess.launch(plan.settings(1)).awaitBanner());
        assertHoldsAll(ZooKeeperProbe.of(brokers.get(1)));
        assertThat(clients.read("before", 0)).containsExactly("first", "second");
    }

    @Test
    void aMemberLeavesTheEnsembleAndCatchesUpOnceItCanWrite() throws Exception {
        launch(3);
        BrokerProcess failing = brokers.get(2);
        List<String> members = List.of(failing.zooKeeperConnect().split(",", -1));

        limit(failing, Integer.toString(LIMIT_BYTES));
        try (var probe = new ZooKeeperProbe(members.get(0))) {
            await().atMost(Clients.TIMEOUT)
                    .ignoreExceptionsMatching(ZooKeeperException::isTransient)
                    .untilAsserted(() -> writePastTheLimit(probe));
        }
        assertSaysWhy(failing);
        assertThat(get(failing, "/health/ready").body()).contains("ZooKeeper");

        limit(failing, "unlimited");
        assertRecovers(failing);
        brokers.get(1).kill();
        assertHoldsAll(members.get(2));
    }

    private ClusterPlan launch(int count) {
        var plan = new ClusterPlan(root, count, Map.of());
        plan.ids().forEach(id -> brokers.add(BrokerProcess.launch(plan.settings(id))));
        brokers.forEach(BrokerProcess::awaitBanner);
        return plan;
    }

    private void writePastTheLimit(ZooKeeperProbe probe) {
        for (int written = 0; written <= LIMIT_BYTES; written += DATA.length) {
            String name = "node-" + System.nanoTime();
            probe.write(Write.create("/" + name, DATA));
            acknowledged.add(name);
        }
    }

    private void assertSaysWhy(BrokerProcess broker) {
        await().atMost(Clients.TIMEOUT).untilAsserted(() -> {
            assertThat(broker.output()).containsPattern("ZooKeeper has stopped .*File too large.* Free space in");
            assertThat(get(broker, "/api/v1/cluster").body()).containsPattern("ZooKeeper of broker . has stopped");
            assertThat(get(broker, "/metrics").body()).containsPattern("klamm_embedded_zookeeper_failed\\S* 1");
        });
    }

    private void assertRecovers(BrokerProcess broker) {
        await().atMost(Clients.TIMEOUT).untilAsserted(() -> {
            assertThat(broker.output()).contains("The embedded ZooKeeper serves again.");
            assertThat(get(broker, "/metrics").body()).containsPattern("klamm_embedded_zookeeper_failed\\S* 0");
            assertThat(get(broker, "/health/ready").statusCode()).isEqualTo(200);
        });
    }

    private void assertHoldsAll(String server) {
        assertHoldsAll(new ZooKeeperProbe(server));
    }

    private void assertHoldsAll(ZooKeeperProbe probe) {
        try (probe) {
            await().atMost(Clients.TIMEOUT)
                    .ignoreExceptionsMatching(ZooKeeperException::isTransient)
                    .untilAsserted(() -> {
                        probe.write(Write.createSequential("/goes-on", DATA));
                        assertThat(probe.children("/")).containsAll(acknowledged);
                    });
        }
    }

    private HttpResponse<String> get(BrokerProcess broker, String path) throws Exception {
        return http.send(
                HttpRequest.newBuilder(broker.dashboard().resolve(path)).build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Only the soft limit, which needs no privilege to be raised again. */
    private static void limit(BrokerProcess broker, String bytes) throws Exception {
        var command = new ProcessBuilder("prlimit", "--pid", Long.toString(broker.pid()), "--fsize=" + bytes + ":");
        assertThat(command.inheritIO().start().waitFor()).isZero();
    }
}
