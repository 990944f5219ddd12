package dev.klamm.api.admin;

import static dev.klamm.api.admin.AdminShortcuts.broker;
import static dev.klamm.api.admin.AdminShortcuts.eventually;
import static dev.klamm.api.admin.AdminShortcuts.logDirs;
import static dev.klamm.api.admin.AdminShortcuts.partition;
import static dev.klamm.api.admin.AdminShortcuts.refusal;
import static dev.klamm.api.admin.AdminShortcuts.result;
import static dev.klamm.api.admin.AdminShortcuts.set;
import static dev.klamm.api.admin.AdminShortcuts.unset;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ReplicaInfo;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionReplica;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.LogDirNotFoundException;
import org.apache.kafka.common.errors.ReplicaNotAvailableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two brokers with two log directories each. Broker 1 also runs ZooKeeper, so the faults go to broker 2. */
class DisksTest {
    private static final String MOVE_RATE = "replica.alter.log.dirs.io.max.bytes.per.second";
    private static final TopicPartition FIRST = new TopicPartition("t", 0);
    private static final TopicPartition SECOND = new TopicPartition("t", 1);

    private LocalCluster cluster;
    private Admin admin;
    private Path root;

    @BeforeEach
    void start() {
        cluster = LocalCluster.planned(2, Map.of("log.segment.bytes", "20000", "replica.fetch.wait.max.ms", "50"));
        root = cluster.plan().logDir(1).getParent();
        for (int id : List.of(1, 2)) {
            cluster.plan().settings(id).put("log.dirs", root.resolve(id + "a") + "," + root.resolve(id + "b"));
        }
        cluster.startAll();
        admin = cluster.clients().admin();
        cluster.clients().createTopic(new NewTopic("t", Map.of(0, List.of(2, 1), 1, List.of(2, 1))));
    }

    @AfterEach
    void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void newPartitionsAreSpreadEvenly() {
        cluster.clients().createTopic("many", 20, 2);

        eventually(() -> assertThat(logDirs(admin, 2).values()).hasSize(2).allSatisfy(directory -> {
            assertThat(directory.replicaInfos()).hasSize(11);
            assertThat(directory.usableBytes().orElseThrow())
                    .isBetween(1L, directory.totalBytes().orElseThrow());
        }));
    }

    @Test
    void aLeaderAndItsFollowerMoveBackAndForthUnderLoad() {
        List<String> written;
        try (var writer = new BackgroundWriter(cluster.clients(), FIRST)) {
            for (int brokerId : List.of(2, 1, 2, 2, 1, 2)) {
                writer.awaitProgress();
                Path target = otherThan(directoryOf(brokerId, FIRST));
                result(move(brokerId, FIRST, target));
                awaitOnlyIn(brokerId, FIRST, target);
            }
            writer.awaitProgress();
            written = writer.stop();
        }

        assertThat(cluster.clients().read("t", 0)).isEqualTo(written);
        assertThat(partition(admin, FIRST).leader().id()).isEqualTo(2);
        cluster.stopBroker(2);
        assertThat(cluster.clients().read("t", 0)).isEqualTo(written);
    }

    @Test
    void aThrottledMoveShowsAsFutureCanBeCancelledAndSurvivesARestart() {
        List<String> values = Collections.nCopies(100, "x".repeat(1000));
        cluster.clients().write("t", 0, values);
        Path source = directoryOf(2, FIRST);
        Path target = otherThan(source);
        set(admin, broker(2), MOVE_RATE, 1);

        result(move(2, FIRST, target));
        ReplicaInfo future =
                logDirs(admin, 2).get(target.toString()).replicaInfos().get(FIRST);
        assertThat(future.isFuture()).isTrue();
        assertThat(future.offsetLag()).isPositive();
        assertThat(foldersOf(FIRST, target)).singleElement().asString().matches("t-0\\.[0-9a-f]{32}-future");

        result(move(2, FIRST, source));
        awaitOnlyIn(2, FIRST, source);

        result(move(2, FIRST, target));
        cluster.restart(2);
        unset(admin, broker(2), MOVE_RATE);
        awaitOnlyIn(2, FIRST, target);
        assertThat(cluster.clients().read("t", 0)).isEqualTo(values);
    }

    @Test
    void aBadMoveIsRefusedAsInKafka() {
        cluster.clients().createTopic(new NewTopic("elsewhere", Map.of(0, List.of(1))));

        assertThat(refusal(move(2, FIRST, root))).isInstanceOf(LogDirNotFoundException.class);
        assertThat(refusal(move(2, new TopicPartition("absent", 0), root.resolve("2a"))))
                .isInstanceOf(UnknownTopicOrPartitionException.class);
        eventually(() -> assertThat(refusal(move(2, new TopicPartition("elsewhere", 0), root.resolve("2a"))))
                .isInstanceOf(ReplicaNotAvailableException.class));
    }

    @Test
    void aFailedDirectoryGoesOfflineAloneAndItsReplicasAreNeverMadeAnewElsewhere() throws IOException {
        cluster.clients().write("t", 0, List.of("a"));
        Path failing = directoryOf(2, FIRST);
        Path aside = Files.move(failing, root.resolve("aside"));
        Files.createFile(failing);

        eventually(() -> assertThat(partition(admin, FIRST).leader().id()).isEqualTo(1));
        assertThat(logDirs(admin, 2).get(failing.toString()).error()).isInstanceOf(KafkaStorageException.class);
        assertThat(partition(admin, SECOND).leader().id()).isEqualTo(2);
        cluster.clients().write("t", 0, List.of("b"));
        cluster.clients().write("t", 1, List.of("c"));

        cluster.restart(2);
        eventually(() -> assertThat(partition(admin, SECOND).isr()).hasSize(2));
        cluster.clients().createTopic(new NewTopic("new", Map.of(0, List.of(2))));
        cluster.clients().write("new", 0, List.of("d"));
        assertThat(foldersOf(FIRST, otherThan(failing))).isEmpty();
        assertThat(partition(admin, FIRST).isr()).hasSize(1);

        cluster.stopBroker(2);
        Files.delete(failing);
        Files.move(aside, failing);
        cluster.startAll();
        eventually(() -> assertThat(partition(admin, FIRST).isr()).hasSize(2));
        assertThat(cluster.clients().read("t", 0)).containsExactly("a", "b");
    }

    @Test
    void withinTheReserveWritesAreRefusedUntilThereIsRoom() {
        cluster.clients().write("t", 0, List.of("a"));
        set(admin, broker(2), "log.dir.min.free.bytes", Long.MAX_VALUE);
        logDirs(admin, 2);

        try (var nonRetrying = cluster.clients().producer(Map.of("retries", 0, "enable.idempotence", false));
                var retrying = cluster.clients().producer()) {
            assertThat(refusal(nonRetrying.send(new ProducerRecord<>("t", 0, null, "refused"))))
                    .isInstanceOf(KafkaStorageException.class)
                    .hasMessageContaining("nearly full");
            var retried = retrying.send(new ProducerRecord<>("t", 0, null, "b"));
            assertThat(cluster.clients().read("t", 0)).containsExactly("a");
            unset(admin, broker(2), "log.dir.min.free.bytes");
            assertThat(result(retried).offset()).isEqualTo(1);
        }
    }

    private KafkaFuture<Void> move(int brokerId, TopicPartition partition, Path target) {
        var replica = new TopicPartitionReplica(partition.topic(), partition.partition(), brokerId);
        return admin.alterReplicaLogDirs(Map.of(replica, target.toString())).all();
    }

    private void awaitOnlyIn(int brokerId, TopicPartition partition, Path directory) {
        eventually(() -> {
            assertThat(foldersOf(partition, otherThan(directory))).isEmpty();
            assertThat(foldersOf(partition, directory)).containsExactly(partition.toString());
            assertThat(directory.resolve(partition + "/.klamm-arriving")).doesNotExist();
            assertThat(directoryOf(brokerId, partition)).isEqualTo(directory);
        });
    }

    private Path directoryOf(int brokerId, TopicPartition partition) {
        return await().atMost(Clients.TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .until(
                        () -> logDirs(admin, brokerId).entrySet().stream()
                                .filter(directory ->
                                        directory.getValue().replicaInfos().containsKey(partition))
                                .map(directory -> Path.of(directory.getKey()))
                                .toList(),
                        found -> found.size() == 1)
                .get(0);
    }

    private static Path otherThan(Path directory) {
        String name = directory.getFileName().toString();
        return directory.resolveSibling(name.charAt(0) + (name.endsWith("a") ? "b" : "a"));
    }

    private static List<String> foldersOf(TopicPartition partition, Path directory) {
        return Stream.of(directory.toFile().list())
                .filter(name -> name.startsWith(partition.toString()))
                .toList();
    }
}
