package dev.klamm.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The embedded ZooKeeper keeps the cluster when disks are replaced, members are added and containers are recreated. */
@Tag("faults")
class EnsembleIT {
    private static final String TOPIC = "t";
    private static final String MEMBERS = "zookeeper.embedded.servers";
    private static final String WAITING = "Waiting for 2 of the 3 brokers";

    @TempDir
    Path root;

    private final Map<Integer, BrokerProcess> brokers = new HashMap<>();
    private final List<String> acknowledged = new ArrayList<>();
    private ClusterPlan plan;

    @AfterEach
    void endTheBrokers() {
        brokers.values().forEach(BrokerProcess::close);
    }

    @Test
    void anEmptyAndAStaleMemberWaitForTheOneWithTheRecords() {
        plan(3);
        start(1, 2, 3);
        createTopic(3, 1, 2);
        write(100);
        brokers.get(3).kill();
        write(100);
        brokers.get(1).kill();
        brokers.get(2).kill();
        LocalCluster.delete(machine(2));

        launchAndAwaitOutcome(2, 3);
        String waiting = brokers.get(2).output();
        start(1);
        awaitBanners(2, 3);

        assertThat(clients().read(TOPIC, 0)).isEqualTo(acknowledged);
        assertThat(waiting).contains("has no data, and waits", "Member 1 does not answer");
    }

    @Test
    void newMembersWaitForTheLoneBrokerAndFormItsCluster() {
        plan(3);
        String members = plan.settings(1).remove(MEMBERS);
        start(1);
        createTopic(1);
        write(100);
        String cluster = clusterOf(1);
        brokers.get(1).terminate();

        plan.settings(1).put(MEMBERS, members);
        launchAndAwaitOutcome(2, 3);
        start(1);
        awaitBanners(2, 3);

        assertThat(Stream.of(1, 2, 3).map(this::clusterOf)).containsOnly(cluster);
        write(1);
        assertThat(clients().read(TOPIC, 0)).isEqualTo(acknowledged);
    }

    @Test
    void aVolumeThatIsTheLogDirectoryIsTheWholeBroker() throws IOException {
        plan(1);
        start(1);
        createTopic(1);
        write(100);

        recreateContainer();

        assertThat(clients().read(TOPIC, 0)).isEqualTo(acknowledged);
        assertThat(brokers.get(1).output()).contains("data in " + plan.logDir(1).resolve("zookeeper"));
    }

    @Test
    void dataBesideTheLogDirectoryMovesIntoItOnceItsBrokerHasStopped() throws IOException {
        plan(1);
        Path beside = Path.of(plan.logDir(1) + "-zookeeper");
        plan.settings(1).put("zookeeper.embedded.dir", beside.toString());
        start(1);
        createTopic(1);
        write(100);
        plan.settings(1).remove("zookeeper.embedded.dir");
        try (var second = BrokerProcess.launch(plan.settings(1))) {
            assertThat(second.awaitExit()).isEqualTo(1);
            assertThat(second.output()).contains(beside + " is in use");
        }

        brokers.get(1).kill();
        start(1);
        assertThat(beside).doesNotExist();
        recreateContainer();

        assertThat(clients().read(TOPIC, 0)).isEqualTo(acknowledged);
    }

    private void plan(int size) {
        plan = new ClusterPlan(root, size, Map.of());
        plan.ids()
                .forEach(id -> plan.settings(id)
                        .put("log.dirs", machine(id).resolve("data").toString()));
    }

    private Path machine(int id) {
        return root.resolve("machine-" + id);
    }

    /** Kills and restarts broker 1, and keeps nothing but its log directory. */
    private void recreateContainer() throws IOException {
        brokers.get(1).kill();
        Path volume = Files.move(plan.logDir(1), root.resolve("volume"));
        LocalCluster.delete(machine(1));
        Files.createDirectory(machine(1));
        Files.move(volume, plan.logDir(1));
        start(1);
    }

    private void start(int... ids) {
        IntStream.of(ids).forEach(this::launch);
        awaitBanners(ids);
    }

    /** Returns once each broker has logged that it waits for a quorum, or that it serves. */
    private void launchAndAwaitOutcome(int... ids) {
        IntStream.of(ids).forEach(this::launch);
        await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(50))
                .until(() -> IntStream.of(ids)
                        .mapToObj(id -> brokers.get(id).output())
                        .allMatch(output -> output.contains(WAITING) || output.contains("is serving cluster")));
    }

    private void launch(int id) {
        BrokerProcess earlier = brokers.put(id, BrokerProcess.launch(plan.settings(id)));
        if (earlier != null) {
            earlier.close();
        }
    }

    private void awaitBanners(int... ids) {
        IntStream.of(ids).forEach(id -> brokers.get(id).awaitBanner());
    }

    private String clusterOf(int id) {
        return brokers.get(id).output().replaceFirst("(?s).*is serving cluster (\\S+).*", "$1");
    }

    private Clients clients() {
        return new Clients(plan.bootstrapServers());
    }

    private void createTopic(Integer... replicas) {
        var topic = new NewTopic(TOPIC, Map.of(0, List.of(replicas)));
        clients().createTopic(topic.configs(Map.of("min.insync.replicas", replicas.length > 1 ? "2" : "1")));
    }

    private void write(int count) {
        List<String> values = IntStream.range(acknowledged.size(), acknowledged.size() + count)
                .mapToObj(Integer::toString)
                .toList();
        clients().write(TOPIC, 0, values);
        acknowledged.addAll(values);
    }
}
