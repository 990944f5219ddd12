package dev.klamm.faults;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.log.dir.MetadataCounterFiles;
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
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A log directory, or all of ZooKeeper, comes back empty or as an older copy of itself. */
@Tag("faults")
class OlderStateIT {
    private static final String TOPIC = "t";
    private static final String REFUSAL = "ZooKeeper's data is older than the log directories of broker ";

    @TempDir
    Path root;

    private final Map<Integer, BrokerProcess> brokers = new HashMap<>();
    private final List<String> acknowledged = new ArrayList<>();
    private ClusterPlan plan;
    private Clients clients;

    @AfterEach
    void endTheBrokers() {
        brokers.values().forEach(BrokerProcess::close);
    }

    @Test
    void lastInSyncReplicaThatComesBackEmptyCopiesFromTheOthers() {
        planWithZooKeeperApart(3);
        start(1, 2, 3);
        createTopic(List.of(3, 2, 1), Map.of("min.insync.replicas", "1"));
        write(1000);
        Stream.of(1, 2, 3).forEach(id -> brokers.get(id).terminate());

        LocalCluster.delete(plan.logDir(3));
        start(3, 1);
        start(2);

        assertEveryRecordIsServed(3);
    }

    @Test
    void leaderThatComesBackAsACopyOfItsRunningSelfCopiesFromTheOthers() throws IOException {
        plan = new ClusterPlan(root, 3, Map.of());
        start(1, 2, 3);
        createTopic(List.of(1, 2, 3), Map.of());
        write(100);
        copyWhileFrozen(1, plan.logDir(1), root.resolve("copy"));
        write(100);
        brokers.values().forEach(BrokerProcess::freeze);
        brokers.values().forEach(BrokerProcess::kill);

        swap(plan.logDir(1), root.resolve("copy"));
        start(1, 2);
        start(3);

        assertEveryRecordIsServed(3);
    }

    @Test
    void zooKeeperFromBeforeAMoveIsRefused() throws Exception {
        planWithZooKeeperApart(3);
        start(1, 2, 3);
        createTopic(List.of(1), Map.of());
        write(100);
        copyZooKeeper();
        try (Admin admin = clients.admin()) {
            var target = Optional.of(new NewPartitionReassignment(List.of(2)));
            admin.alterPartitionReassignments(Map.of(new TopicPartition(TOPIC, 0), target))
                    .all()
                    .get();
        }
        await().atMost(Clients.TIMEOUT).until(() -> !Files.exists(plan.logDir(1).resolve(TOPIC + "-0")));

        assertOlderZooKeeperIsRefused();
        assertEveryRecordIsServed(1);
    }

    @Test
    void zooKeeperFromBeforeABlockOfProducerIdsIsRefused() throws IOException {
        planWithZooKeeperApart(1);
        start(1);
        createTopic(List.of(1), Map.of());
        write(1);
        copyZooKeeper();
        brokers.get(1).terminate();
        start(1);
        IntStream.range(0, 5).forEach(producer -> write(1));

        assertOlderZooKeeperIsRefused();
        IntStream.range(0, 5).forEach(producer -> write(1));
        assertEveryRecordIsServed(1);
    }

    @Test
    void zooKeeperFromBeforeLeaderChangesAndATopicIsRefused() throws IOException {
        planWithZooKeeperApart(3);
        start(1, 2, 3);
        createTopic(List.of(1, 2, 3), Map.of());
        write(100);
        copyZooKeeper();
        for (int id : List.of(1, 2)) {
            brokers.get(id).terminate();
            write(100);
            start(id);
            awaitPartition(partition -> partition.isr().size() == 3);
        }
        clients.createTopic("later", 1, 3);
        clients.write("later", 0, List.of("kept"));

        assertOlderZooKeeperIsRefused();
        assertEveryRecordIsServed(3);
        assertThat(clients.read("later", 0)).containsExactly("kept");
    }

    /** Members 2 and 3 cannot tell that they are behind, so they serve. Only member 1 has the newest changes. */
    @Test
    void anOlderAndAStaleMemberDoNotOverwriteTheNewestZooKeeper() throws IOException {
        plan = new ClusterPlan(root, 3, Map.of());
        start(1, 2, 3);
        awaitBrokers(3);
        brokers.get(3).kill();
        awaitBrokers(2);
        copyWhileFrozen(2, plan.logDir(2), root.resolve("copy"));
        List<Path> disks = List.of(plan.logDir(1));
        // An increment still in progress could cover the next changes too, and no higher value would follow.
        long counterOfCopy = await().atMost(Clients.TIMEOUT)
                .until(() -> MetadataCounterFiles.read(disks), counter -> counter.confirmed() == counter.proposed())
                .confirmed();
        clients.createTopic(new NewTopic(TOPIC, Map.of(0, List.of(1))));
        write(100);
        await().atMost(Clients.TIMEOUT)
                .until(() -> MetadataCounterFiles.read(disks).confirmed() > counterOfCopy);
        brokers.values().forEach(BrokerProcess::kill);

        swap(plan.logDir(2), root.resolve("copy"));
        start(2, 3);
        launch(1);
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(
                        () -> assertThat(brokers.get(1).output()).contains(REFUSAL + 1, "lacks committed changes"));
        assertThat(brokers.get(1).awaitExit()).isEqualTo(1);

        brokers.values().forEach(BrokerProcess::kill);
        plan.settings(1).compute("zookeeper.embedded.servers", (name, members) -> members.split(",", 2)[0]);
        Files.createFile(plan.logDir(1).resolve("zookeeper/sole-member"));
        start(1);
        assertEveryRecordIsServed(1);
    }

    /** Broker 1 runs the only ZooKeeper server, so that broker 2 sees its data rolled back while it runs. */
    @Test
    void runningBrokerStopsWhenZooKeeperComesBackOlder() throws IOException {
        planWithZooKeeperApart(2);
        plan.settings(2).put("zookeeper.session.timeout.ms", "4000");
        start(1, 2);
        // The logs first, or broker 1 might count a change in between and refuse the copy itself.
        copyWhileFrozen(1, plan.logDir(1), root.resolve("copy"));
        copyWhileFrozen(1, zooKeeperDir(1), olderZooKeeperDir(1));
        createTopic(List.of(2), Map.of());
        write(100);
        Map<Path, Long> before = segmentSizes();

        brokers.get(1).kill();
        swap(zooKeeperDir(1), olderZooKeeperDir(1));
        swap(plan.logDir(1), root.resolve("copy"));
        start(1);

        assertThat(brokers.get(2).awaitExit()).isEqualTo(1);
        assertThat(brokers.get(2).output()).contains(REFUSAL + 2);
        assertThat(segmentSizes()).isEqualTo(before);
    }

    /** Kills the cluster, starts it on the older ZooKeeper data, and then on the newest again. */
    private void assertOlderZooKeeperIsRefused() throws IOException {
        brokers.values().forEach(BrokerProcess::kill);
        Map<Path, Long> before = segmentSizes();
        swapZooKeeper();

        plan.ids().forEach(this::launch);
        brokers.forEach((id, broker) -> {
            assertThat(broker.awaitExit()).as(broker::output).isEqualTo(1);
            assertThat(broker.output()).contains(REFUSAL + id);
        });
        assertThat(segmentSizes()).isEqualTo(before);

        swapZooKeeper();
        start(plan.ids().stream().mapToInt(id -> id).toArray());
    }

    private void assertEveryRecordIsServed(int replicas) {
        awaitPartition(partition -> partition.isr().size() == replicas);
        write(1);
        assertThat(clients.read(TOPIC, 0)).isEqualTo(acknowledged);
    }

    private void planWithZooKeeperApart(int count) {
        plan = new ClusterPlan(root, count, Map.of());
        plan.ids()
                .forEach(id -> plan.settings(id)
                        .put("zookeeper.embedded.dir", zooKeeperDir(id).toString()));
    }

    private void start(int... ids) {
        clients = new Clients(plan.bootstrapServers());
        IntStream.of(ids).forEach(this::launch);
        IntStream.of(ids).forEach(id -> brokers.get(id).awaitBanner());
    }

    private void launch(int id) {
        Optional.ofNullable(brokers.put(id, BrokerProcess.launch(plan.settings(id))))
                .ifPresent(BrokerProcess::close);
    }

    private void awaitBrokers(int count) {
        await().atMost(Clients.TIMEOUT).ignoreExceptions().until(() -> {
            try (Admin admin = clients.admin()) {
                return admin.describeCluster().nodes().get().size() == count;
            }
        });
    }

    private void createTopic(List<Integer> replicas, Map<String, String> settings) {
        awaitBrokers(plan.ids().size());
        clients.createTopic(new NewTopic(TOPIC, Map.of(0, replicas)).configs(settings));
        awaitPartition(partition -> partition.isr().size() == replicas.size());
    }

    /** Each call is a new idempotent producer. */
    private void write(int count) {
        List<String> values = IntStream.range(acknowledged.size(), acknowledged.size() + count)
                .mapToObj(Integer::toString)
                .toList();
        clients.write(TOPIC, 0, values);
        acknowledged.addAll(values);
    }

    private void awaitPartition(Predicate<TopicPartitionInfo> condition) {
        try (Admin admin = clients.admin()) {
            await().atMost(Clients.TIMEOUT)
                    .pollInterval(Duration.ofMillis(50))
                    .ignoreExceptions()
                    .until(() -> condition.test(admin.describeTopics(List.of(TOPIC))
                            .allTopicNames()
                            .get()
                            .get(TOPIC)
                            .partitions()
                            .get(0)));
        }
    }

    private void copyZooKeeper() throws IOException {
        for (int id : plan.ids()) {
            copyWhileFrozen(id, zooKeeperDir(id), olderZooKeeperDir(id));
        }
    }

    private void swapZooKeeper() throws IOException {
        for (int id : plan.ids()) {
            swap(zooKeeperDir(id), olderZooKeeperDir(id));
        }
    }

    private Path zooKeeperDir(int id) {
        return root.resolve("zookeeper-" + id);
    }

    private Path olderZooKeeperDir(int id) {
        return root.resolve("older-zookeeper-" + id);
    }

    /** As a snapshot of the file system would. */
    private void copyWhileFrozen(int id, Path source, Path target) throws IOException {
        brokers.get(id).freeze();
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.toList()) {
                Files.copy(file, target.resolve(source.relativize(file)));
            }
        } finally {
            brokers.get(id).thaw();
        }
    }

    private void swap(Path one, Path other) throws IOException {
        Path between = Files.move(one, root.resolve("between"));
        Files.move(other, one);
        Files.move(between, other);
    }

    /** The size of each segment of every broker. */
    private Map<Path, Long> segmentSizes() throws IOException {
        Map<Path, Long> sizes = new HashMap<>();
        for (int id : plan.ids()) {
            try (Stream<Path> files = Files.walk(plan.logDir(id))) {
                sizes.putAll(files.filter(file -> file.toString().endsWith(".log"))
                        .collect(toMap(file -> file, file -> file.toFile().length())));
            }
        }
        return sizes;
    }
}
