package dev.klamm.faults;

import static dev.klamm.faults.MixedCluster.IDS;
import static dev.klamm.faults.MixedCluster.Software.KAFKA;
import static dev.klamm.faults.MixedCluster.Software.KLAMM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.faults.MixedCluster.Software;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ProcessCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replaces three brokers of real Kafka 3.9 with Klamm, one at a time and under load, and goes back the same way. In
 * each of the four mixed states the controller is killed: Kafka's, Klamm's, Klamm's and Kafka's. So either kind opens
 * what the other left after a stop and after a crash, and joins under a controller of either kind.
 */
@Tag("external")
class RollIT {
    private static final String[] BUSY_TOPICS = {
        FaultFixture.TOPIC, TransferChecker.TOPIC, InternalTopic.CONSUMER_OFFSETS, InternalTopic.TRANSACTION_STATE
    };

    private MixedCluster mixed;
    private ProcessCluster cluster;
    private VerifiedTraffic traffic;
    private SecuredUsers users;
    private int steps;

    @Test
    void nothingIsLostOnTheWayToKlammAndBack(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory)
            throws Exception {
        users = new SecuredUsers(directory);
        try (var all = new MixedCluster(directory, users::settings)) {
            mixed = all;
            cluster = all.cluster();
            LegacyFormatLog.writeSegments(mixed);
            mixed.launchKafka(IDS);
            cluster.awaitWhole();
            LegacyFormatLog.adopt(mixed);
            try (var load = new VerifiedTraffic(cluster)) {
                traffic = load;
                traffic.awaitProgress();
                rollToKlamm();
                rollToKafka();
                traffic.verify();
                traffic.verifyTimeIndexes();
            }
            awaitIdenticalReplicas();
            for (int id : IDS) {
                assertThat(Files.readAllLines(mixed.broker(id).log())).noneMatch(InvariantChecks.BUG.asPredicate());
            }
        }
    }

    @Test
    void kafkaDoesNotStartOnceTheClusterIsFinalized(@TempDir Path directory) throws Exception {
        try (var one = new MixedCluster(directory, port -> List.of("listeners=PLAINTEXT://127.0.0.1:" + port))) {
            one.launchKafka(List.of(0));
            one.await("Kafka to be the controller", () -> one.controller() == 0);
            assertThat(one.klamm(1, "finalize", 0, "--yes")).contains("still run Kafka: [0]");
            one.broker(0).kill();
            one.start(0, KLAMM);
            one.await("Klamm to take over", () -> one.controller() == 0 && one.registeredAs(0) == KLAMM);

            one.klamm(0, "finalize", 0, "--yes");
            one.start(1, KAFKA);

            one.await("Kafka to exit", () -> !one.broker(1).isAlive());
            assertThat(one.broker(1).log()).content().contains("klamm.version");
        }
    }

    private void rollToKlamm() throws Exception {
        var legacyLog = new LegacyFormatLog(mixed, 1);
        try (var preRollState = new PreRollState(cluster, "out")) {
            legacyLog.throttle();
            preRollState.create();
            legacyLog.beginMove();
            users.addUser(mixed);
            assertThat(mixed.klamm(0, "check", 0)).contains("Klamm can replace", "is stopped: ancient-0.");
            replace(0, KLAMM, 1);
            crashController(1, KLAMM, 2);
            assertThat(mixed.softwareShownBy(0, SecuredUsers.SUPER_USER_LOGIN))
                    .containsExactly("klamm", "klamm", "kafka");
            crashController(0, KLAMM, 1);
            replace(2, KLAMM, 1);
            preRollState.verify();
            legacyLog.finishMove();
            users.verify(mixed);
        }
    }

    private void rollToKafka() throws Exception {
        var legacyLog = new LegacyFormatLog(mixed, 2);
        try (var preRollState = new PreRollState(cluster, "back")) {
            legacyLog.throttle();
            preRollState.create();
            legacyLog.beginMove();
            replace(0, KAFKA, 1);
            crashController(1, KAFKA, 2);
            crashController(0, KAFKA, 1);
            replace(2, KAFKA, 1);
            preRollState.verify();
            legacyLog.finishMove();
            users.verify(mixed);
        }
    }

    private void replace(int id, Software software, int controller) throws Exception {
        mixed.makeController(controller);
        mixed.broker(id).terminate();
        bringBack(id, software);
    }

    private void crashController(int id, Software software, int successor) throws Exception {
        mixed.makeController(id);
        traffic.awaitProgress();
        mixed.broker(id).kill();
        mixed.await("another controller", () -> mixed.controller() != id);
        mixed.makeController(successor);
        bringBack(id, software);
    }

    private void bringBack(int id, Software software) throws Exception {
        mixed.start(id, software);
        cluster.awaitWhole(BUSY_TOPICS);
        assertThat(mixed.registeredAs(id)).isEqualTo(software);
        electPreferredLeaders();
        traffic.awaitProgress();
        createAndDeleteATopic();
        users.addUser(mixed);
    }

    /** Each broker then leads and follows in every busy topic, and so coordinates a group and a transactional id. */
    private void electPreferredLeaders() {
        mixed.await("the preferred replicas to lead", () -> {
            Set<TopicPartition> displaced = new HashSet<>();
            for (var topic : cluster.brokers().get(0).metadata(BUSY_TOPICS).topics()) {
                topic.partitions().stream()
                        .filter(partition ->
                                partition.leaderId() != partition.replicaNodes().get(0))
                        .forEach(partition ->
                                displaced.add(new TopicPartition(topic.name(), partition.partitionIndex())));
            }
            if (!displaced.isEmpty()) {
                // A client of its own, since this request is not repeated when the controller has changed.
                try (Admin admin = new Clients(cluster.bootstrapServers()).admin()) {
                    admin.electLeaders(ElectionType.PREFERRED, displaced);
                }
            }
            return displaced.isEmpty();
        });
    }

    private void createAndDeleteATopic() throws Exception {
        String topic = "step" + ++steps;
        cluster.admin()
                .createTopics(List.of(new NewTopic(topic, 1, (short) IDS.size())))
                .all()
                .get();
        mixed.await("the logs of " + topic, () -> IDS.stream().allMatch(id -> holds(id, topic)));
        cluster.admin().deleteTopics(List.of(topic)).all().get();
        mixed.await(
                "the end of " + topic,
                () -> !mixed.exists("/brokers/topics/" + topic) && IDS.stream().noneMatch(id -> holds(id, topic)));
    }

    private boolean holds(int id, String topic) {
        return Files.exists(mixed.data(id).resolve(topic + "-0"));
    }

    private void awaitIdenticalReplicas() throws IOException {
        for (var topic : cluster.brokers().get(0).metadata(BUSY_TOPICS).topics()) {
            for (var partition : topic.partitions()) {
                String folder = topic.name() + "-" + partition.partitionIndex();
                mixed.await("the replicas of " + folder + " to be identical", () -> {
                    Set<ByteBuffer> contents = new HashSet<>();
                    for (int id : IDS) {
                        contents.add(segmentsIn(mixed.data(id).resolve(folder)));
                    }
                    return contents.size() == 1;
                });
            }
        }
    }

    private static ByteBuffer segmentsIn(Path folder) throws IOException {
        var all = new ByteArrayOutputStream();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList()) {
                Files.copy(file, all);
            }
        }
        return ByteBuffer.wrap(all.toByteArray());
    }
}
