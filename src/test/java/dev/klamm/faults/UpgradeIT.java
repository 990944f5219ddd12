package dev.klamm.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.klamm.cli.tool.CommandRunner;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.KlammSystem;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ProcessCluster;
import dev.klamm.testing.UnauthenticatedZooKeeperPeer;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.curator.framework.CuratorFramework;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Upgrades from the last release, whose jar {@code .ci/install-released} builds. Nothing but the jar changes, and the
 * embedded ZooKeeper's data is wherever each version keeps it by default.
 */
@Tag("faults")
class UpgradeIT {
    private static final Path RELEASED = Path.of("target", "released");
    private static final List<String> SETTINGS = List.of(
            "dashboard.port=0",
            "zookeeper.connection.timeout.ms=60000",
            "auto.create.topics.enable=false",
            "leader.imbalance.check.interval.seconds=1",
            "offsets.topic.num.partitions=3",
            "transaction.state.log.num.partitions=3",
            "group.initial.rebalance.delay.ms=0",
            "log.cleaner.backoff.ms=200",
            "log.retention.check.interval.ms=200");
    private static final String[] BUSY_TOPICS = {
        FaultFixture.TOPIC, TransferChecker.TOPIC, InternalTopic.CONSUMER_OFFSETS, InternalTopic.TRANSACTION_STATE
    };
    /** One for each of the three partitions of the offsets topic. */
    private static final List<String> IDLE_GROUPS = List.of("x", "y", "z");

    private static final TopicPartition TIERED = new TopicPartition("tiered", 0);
    private static final String LEDGER = "ledger";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    private ProcessCluster cluster;
    private Clients clients;
    private List<Integer> zooKeeperPorts;

    @AfterEach
    void stop() {
        if (cluster != null) {
            cluster.kill();
        }
    }

    @ParameterizedTest(name = "killed: {0}")
    @ValueSource(booleans = {false, true})
    void whatALoneBrokerStoredOpensWhole(boolean killed) throws Exception {
        Path store = Files.createDirectory(directory.resolve("store"));
        launchReleased(1, "remote.log.storage.system.enable=true", "remote.log.storage.uri=" + store.toUri());
        String clusterId = clusterId();
        clients.createTopic(new NewTopic(TIERED.topic(), 1, (short) 1)
                .configs(Map.of("remote.storage.enable", "true", "segment.bytes", "32768", "local.retention.ms", "1")));
        clients.createTopic(LEDGER, 1, 1);
        List<String> records = new ArrayList<>(writeUntilRemote("released"));
        commitTransaction("released");
        try (var preRollState = new PreRollState(cluster, "pre-roll")) {
            preRollState.create();

            if (killed) {
                broker(0).kill();
            } else {
                broker(0).terminate();
            }
            startUpgraded(0);

            assertThat(clusterId()).isEqualTo(clusterId);
            awaitOffsetWithTopicId();
            preRollState.verify();
        }
        assertThat(clients.read(TIERED.topic(), 0)).isEqualTo(records);
        records.addAll(writeUntilRemote("upgraded"));
        commitTransaction("upgraded");

        // The second start opens what the first has migrated.
        broker(0).kill();
        startUpgraded(0);
        assertThat(clients.read(TIERED.topic(), 0)).isEqualTo(records);
        Clients committed = new Clients(cluster.bootstrapServers(), Map.of("isolation.level", "read_committed"));
        await("both transactions", () -> committed.read(LEDGER, 0).equals(List.of("released", "upgraded")));
        assertThatNoBugIsLogged();
    }

    @Test
    void aClusterIsRolledUnderLoad() throws Exception {
        launchReleased(FaultClusterLayout.BROKERS);
        try (var traffic = new VerifiedTraffic(cluster);
                var preRollState = new PreRollState(cluster, "pre-roll")) {
            traffic.awaitProgress();
            preRollState.create();

            upgrade(0, traffic);
            assertThat(new CommandRunner(cluster.bootstrapServers()).ok("cluster describe"))
                    .containsPattern("\n0 +yes .* (?!0\\.1\\.0)\\d\\S+\n1 +yes .* 0\\.1\\.0\n2 +yes .* 0\\.1\\.0\n");
            makeController(1);
            createAndDelete("under-released-controller");
            assertThatReleasedCoordinatorsTakeOverFrom(0, traffic);
            makeController(0);
            createAndDelete("under-upgraded-controller");
            upgrade(1, traffic);
            upgrade(2, traffic);

            preRollState.verify();
            traffic.verify();
        }
        assertThatNoBugIsLogged();
    }

    @Test
    void aQueueThatIsBegunBeforeTheLastBrokerIsUpgradedLosesNothing() throws Exception {
        launchReleased(FaultClusterLayout.BROKERS);
        clients.createTopic(FaultFixture.TOPIC, FaultFixture.PARTITIONS, FaultClusterLayout.BROKERS);
        for (int id = 0; id < 2; id++) {
            broker(id).terminate();
            startUpgraded(id);
        }
        makeController(0);
        Queue<String> violations = new ConcurrentLinkedQueue<>();
        try (var writer = new VerifyingProducer(cluster.bootstrapServers(), violations::add);
                var group = new VerifyingShareGroup(cluster)) {
            await("records to wait", () -> writer.acknowledged().stream().allMatch(count -> count > 150));

            broker(2).terminate();
            startUpgraded(2);

            group.awaitProgress();
            writer.pause();
            group.verify(writer.sent());
            assertThat(violations).isEmpty();
        }
        assertThatNoBugIsLogged();
    }

    /** The load uses a listener with no login, and the brokers one with SASL. */
    @Test
    void aSecuredClustersZooKeeperRequiresItsSecretAfterTheLastRestart() throws Exception {
        launchReleased(
                FaultClusterLayout.BROKERS,
                port -> "PLAINTEXT://127.0.0.1:" + port + ",SASL_PLAINTEXT://127.0.0.1:" + Ports.free(),
                "security.inter.broker.protocol=SASL_PLAINTEXT",
                "sasl.enabled.mechanisms=SCRAM-SHA-256",
                "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required"
                        + " username=broker password=s3cret;");
        try (var traffic = new VerifiedTraffic(cluster)) {
            traffic.awaitProgress();
            for (int id = 0; id < FaultClusterLayout.BROKERS; id++) {
                assertThat(UnauthenticatedZooKeeperPeer.getsSession(zooKeeperPorts.get(0)))
                        .isTrue();
                broker(id).terminate();
                startUpgraded(id);
                cluster.awaitWhole(BUSY_TOPICS);
                traffic.awaitProgress();
            }
            for (int port : zooKeeperPorts) {
                await(
                        "port " + port + " to refuse an unauthenticated client",
                        () -> !UnauthenticatedZooKeeperPeer.getsSession(port));
            }
            traffic.awaitProgress();
            traffic.verify();
        }
        assertThat(Files.readString(broker(0).log())).contains("is open to whoever", "now lets in only those");
        assertThatNoBugIsLogged();
    }

    private void launchReleased(int brokers, String... settings) throws IOException {
        launchReleased(brokers, port -> "PLAINTEXT://127.0.0.1:" + port, settings);
    }

    private void launchReleased(int brokers, IntFunction<String> listeners, String... settings) throws IOException {
        zooKeeperPorts = Ports.free(brokers);
        String zooKeeper = brokers == 1
                ? "zookeeper.embedded.port=" + zooKeeperPorts.get(0)
                : KlammSystem.ensemble(zooKeeperPorts);
        List<ProcessCluster.Node> members = new ArrayList<>();
        for (int id = 0; id < brokers; id++) {
            Files.createSymbolicLink(jar(id), releasedJar());
            List<String> java = List.of(ChildProcess.JAVA, "-Xmx256m", "-XX:TieredStopAtLevel=1", "-jar", "" + jar(id));
            int port = Ports.free();
            List<String> own = new ArrayList<>(List.of(settings));
            own.addAll(List.of("listeners=" + listeners.apply(port), zooKeeper));
            members.add(new KlammSystem(jar(id), java, List.of(), SETTINGS).broker(directory, id, port, own));
        }
        cluster = new ProcessCluster(directory, members, List.of(), zooKeeperPorts);
        clients = new Clients(cluster.bootstrapServers());
        cluster.launch();
        cluster.awaitWhole();
    }

    private void startUpgraded(int id) throws IOException {
        Files.delete(jar(id));
        Files.createSymbolicLink(jar(id), Path.of(KlammSystem.JAR).toAbsolutePath());
        broker(id).start();
        cluster.awaitWhole();
    }

    private void upgrade(int id, VerifiedTraffic traffic) throws IOException {
        broker(id).terminate();
        traffic.awaitProgress();
        rejoin(id, traffic);
    }

    /** The broker then leads and follows in every busy topic, and so coordinates groups and transactions. */
    private void rejoin(int id, VerifiedTraffic traffic) throws IOException {
        startUpgraded(id);
        cluster.awaitWhole(BUSY_TOPICS);
        await(
                "the preferred replicas to lead",
                () -> cluster.brokers().get(id).metadata(BUSY_TOPICS).topics().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .allMatch(partition ->
                                partition.leaderId() == partition.replicaNodes().get(0)));
        traffic.awaitProgress();
    }

    private void assertThatReleasedCoordinatorsTakeOverFrom(int id, VerifiedTraffic traffic) throws Exception {
        var offsets = Map.of(new TopicPartition(FaultFixture.TOPIC, 0), new OffsetAndMetadata(5, "idle"));
        for (String group : IDLE_GROUPS) {
            cluster.admin().alterConsumerGroupOffsets(group, offsets).all().get();
        }
        broker(id).kill();
        traffic.awaitProgress();
        for (String group : IDLE_GROUPS) {
            assertThat(cluster.admin()
                            .listConsumerGroupOffsets(group)
                            .partitionsToOffsetAndMetadata()
                            .get())
                    .isEqualTo(offsets);
        }
        rejoin(id, traffic);
    }

    /** Calls elections until the broker wins one. */
    private void makeController(int id) {
        try (CuratorFramework zooKeeper = cluster.connectToZooKeeper()) {
            await("broker " + id + " to be the controller", () -> {
                try {
                    String holder = new String(zooKeeper.getData().forPath(ZnodePaths.CONTROLLER), UTF_8);
                    if (new JsonObject(holder).getInteger("brokerid") == id) {
                        return true;
                    }
                    zooKeeper.delete().forPath(ZnodePaths.CONTROLLER);
                } catch (KeeperException.NoNodeException vacant) {
                    // An election is under way.
                }
                return false;
            });
        }
    }

    private void createAndDelete(String topic) throws Exception {
        clients.createTopic(topic, 1, FaultClusterLayout.BROKERS);
        cluster.awaitWhole(topic);
        clients.write(topic, 0, List.of("one"));
        await("every broker to hold " + topic, () -> holdersOf(topic) == FaultClusterLayout.BROKERS);
        cluster.admin().deleteTopics(List.of(topic)).all().get();
        await("no broker to hold " + topic, () -> holdersOf(topic) == 0);
    }

    private long holdersOf(String topic) {
        return cluster.brokers().stream()
                .filter(node -> Files.exists(node.data().resolve(topic + "-0")))
                .count();
    }

    /** Returns once the first of these records lie in the remote store alone. */
    private List<String> writeUntilRemote(String prefix) throws Exception {
        long first = tieredOffset(OffsetSpec.latest());
        List<String> records = IntStream.range(0, 200)
                .mapToObj(each -> prefix + each + ".".repeat(1000))
                .toList();
        clients.write(TIERED.topic(), 0, records);
        await("local segments to be deleted", () -> tieredOffset(OffsetSpec.earliestLocal()) > first);
        return records;
    }

    private long tieredOffset(OffsetSpec spec) throws Exception {
        return cluster.admin()
                .listOffsets(Map.of(TIERED, spec))
                .partitionResult(TIERED)
                .get()
                .offset();
    }

    private void commitTransaction(String value) throws Exception {
        try (var producer = clients.producer(Map.of("transactional.id", LEDGER))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(LEDGER, value)).get();
            producer.commitTransaction();
        }
    }

    /** No client commits meanwhile, so the offset is one that the release stored without a topic id. */
    private void awaitOffsetWithTopicId() {
        try (var consumer = clients.consumer(Map.of())) {
            consumer.assign(IntStream.range(0, IDLE_GROUPS.size())
                    .mapToObj(index -> new TopicPartition(InternalTopic.CONSUMER_OFFSETS, index))
                    .toList());
            await(
                    "an offset to be stored again with its topic's id",
                    () -> StreamSupport.stream(
                                    consumer.poll(Duration.ofMillis(100)).spliterator(), false)
                            .anyMatch(record -> record.headers().lastHeader("topic_id") != null));
        }
    }

    private String clusterId() throws Exception {
        return cluster.admin().describeCluster().clusterId().get();
    }

    private void assertThatNoBugIsLogged() throws IOException {
        for (ChildProcess process : cluster.processes()) {
            assertThat(Files.readAllLines(process.log())).noneMatch(InvariantChecks.BUG.asPredicate());
        }
    }

    private void await(String what, Callable<Boolean> condition) {
        cluster.await(what, Duration.ofMillis(100), condition);
    }

    private ChildProcess broker(int id) {
        return cluster.brokers().get(id).process();
    }

    private Path jar(int id) {
        return directory.resolve("klamm-" + id + ".jar");
    }

    private static Path releasedJar() throws IOException {
        assertThat(RELEASED).as("what .ci/install-released builds").isDirectoryContaining("glob:**.jar");
        try (Stream<Path> files = Files.list(RELEASED)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .findAny()
                    .orElseThrow()
                    .toAbsolutePath();
        }
    }
}
