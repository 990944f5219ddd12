package dev.klamm.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.cli.tool.InProcessCommands;
import dev.klamm.config.EnsembleMember;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.Ports;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The recipes of docs/cluster.md, and their wrong orders, with real processes under a writer and a consumer group. */
@Tag("faults")
class EnsembleRecipesIT {
    private static final String MEMBERS = "zookeeper.embedded.servers";

    @TempDir
    Path root;

    private final Map<Integer, BrokerProcess> brokers = new HashMap<>();
    private final Map<Integer, String> entries = new HashMap<>();
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private ClusterPlan plan;
    private VerifyingProducer writer;
    private VerifyingConsumerGroup consumers;

    @BeforeEach
    void plan() {
        plan = new ClusterPlan(
                root, 5, Map.of("zookeeper.embedded.secret", "of this test", "zookeeper.session.timeout.ms", "6000"));
        plan.ids().forEach(this::giveNewAddress);
    }

    @AfterEach
    void stop() {
        Utils.closeQuietly(writer, "the writer");
        Utils.closeQuietly(consumers, "the readers");
        brokers.values().forEach(BrokerProcess::close);
    }

    @Test
    void oneBrokerBecomesThreeThenFiveAndThreeAgain() throws Exception {
        start("", 1);
        startLoad(1);
        assertThat(klamm(1, "zookeeper add " + entries.get(2))).contains("becomes an ensemble only at a restart");
        launch(list(1, 2, 3), 2, 3);
        brokers.get(1).terminate();
        start(list(1, 2, 3), 1);
        awaitStatus("All 3 members of ZooKeeper serve");
        awaitProgress();

        assertThat(klamm(1, "zookeeper add " + entries.get(4))).contains("First start broker 4");
        start(list(1, 2, 3, 4, 5), 4, 5);
        assertThat(klamm(0, "zookeeper status")).contains("All 3 members");
        assertThat(klamm(0, "zookeeper add " + entries.get(4) + " " + entries.get(5)))
                .contains(MEMBERS + "=" + list(1, 2, 3, 4, 5));
        brokers.get(4).kill();
        brokers.get(5).kill();
        awaitStatus("3 of ZooKeeper's 5 members serve, and its quorum cannot take another failure");
        assertThat(klamm(1, "zookeeper remove 3 --yes")).contains("That could leave no quorum");
        awaitProgress();

        start(list(1, 2, 3, 4, 5), 4);
        start(list(1, 2, 3), 5); // The list is shortened too early.
        eventually(() -> assertThat(readiness(5)).contains("the quorum counts on it", "klamm zookeeper remove 5"));
        assertThat(klamm(0, "cluster drain 4 5 --dry-run")).contains("run: klamm zookeeper remove 4 5");
        assertThat(klamm(0, "zookeeper remove 4 5 --yes")).contains(MEMBERS + "=" + list(1, 2, 3));
        eventually(() -> assertThat(readiness(5)).isEqualTo("ready\n"));
        klamm(0, "cluster drain 4 5 --yes");
        brokers.get(4).terminate();
        brokers.get(5).terminate();
        awaitStatus("All 3 members of ZooKeeper serve, and its quorum can take 1 more failure");
        assertNothingIsLost();
    }

    /** Broker 4 is no member, and is never restarted. In the end no address in its list is right. */
    @Test
    void everyMemberMovesAndALostMajorityIsNamed() throws Exception {
        start(list(1, 2, 3), 1, 2, 3, 4);
        startLoad(3);

        for (int id = 1; id <= 3; id++) {
            giveNewAddress(id);
            assertThat(klamm(1, "zookeeper add " + entries.get(id))).contains("first run: klamm zookeeper remove");
            klamm(0, "zookeeper remove --yes " + id);
            brokers.get(id).terminate();
            if (id == 3) {
                plan.settings(id).put("log.dirs", root.resolve("new-machine").toString());
            }
            start(list(1, 2, 3), id);
            klamm(0, "zookeeper add " + entries.get(id));
            int moved = id;
            eventually(() -> assertThat(readiness(moved)).isEqualTo("ready\n"));
            awaitProgress();
        }
        eventually(() -> assertThat(readiness(4)).isEqualTo("ready\n"));
        new Clients(brokers.get(4).bootstrapServers()).createTopic("on-all-four", 1, 4);

        brokers.get(1).kill();
        brokers.get(2).kill();
        eventually(() -> assertThat(klamm(1, "zookeeper status"))
                .contains("has lost its majority", "Bring back the members of brokers 1 and 2."));
        Path file = Files.write(
                root.resolve("broker.properties"),
                plan.settings(3).entrySet().stream().map(Object::toString).toList());
        assertThat(klamm(1, "zookeeper status --broker-config " + file)).contains("has lost its majority");
        start(list(1, 2, 3), 1, 2);
        assertNothingIsLost();
    }

    private void giveNewAddress(int id) {
        entries.put(id, new EnsembleMember(id, "127.0.0.1", Ports.free(), Ports.free(), Ports.free()).toString());
    }

    private String list(int... ids) {
        return IntStream.of(ids).mapToObj(entries::get).collect(joining(","));
    }

    private void start(String list, int... ids) {
        launch(list, ids);
        IntStream.of(ids).forEach(id -> brokers.get(id).awaitBanner());
    }

    private void launch(String list, int... ids) {
        for (int id : ids) {
            plan.settings(id).put(MEMBERS, list);
            Utils.closeQuietly(brokers.put(id, BrokerProcess.launch(plan.settings(id))), "the earlier process");
        }
    }

    private void startLoad(int replicas) {
        new Clients(plan.bootstrapServers()).createTopic(FaultFixture.TOPIC, FaultFixture.PARTITIONS, replicas);
        writer = new VerifyingProducer(plan.bootstrapServers(), violations::add);
        consumers = new VerifyingConsumerGroup(plan.bootstrapServers(), violations::add);
        awaitProgress();
    }

    private void awaitProgress() {
        List<Long> sent = writer.sent();
        await().atMost(Clients.TIMEOUT)
                .until(() -> IntStream.range(0, FaultFixture.PARTITIONS)
                        .allMatch(partition -> consumers.read().get(partition) > sent.get(partition)));
    }

    private void assertNothingIsLost() {
        awaitProgress();
        writer.pause();
        eventually(() -> assertThat(consumers.read()).isEqualTo(writer.sent()).isEqualTo(writer.acknowledged()));
        assertThat(violations).isEmpty();
        assertThat(brokers.values()).noneMatch(broker -> broker.output().contains("is damaged"));
    }

    private void awaitStatus(String text) {
        eventually(() -> assertThat(klamm(0, "zookeeper status")).contains(text));
    }

    private String klamm(int exitCode, String line) {
        return InProcessCommands.run(plan.bootstrapServers(), exitCode, line);
    }

    private String readiness(int id) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(brokers.get(id).dashboard().resolve("/health/ready"));
        return HttpClient.newHttpClient()
                .send(request.build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }

    private static void eventually(ThrowingRunnable check) {
        await().atMost(Clients.TIMEOUT).untilAsserted(check);
    }
}
