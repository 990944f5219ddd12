package dev.klamm.faults;

import static dev.klamm.testing.AclCluster.done;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.backup.CopyFiles;
import dev.klamm.backup.MetadataCopy;
import dev.klamm.config.BrokerConfig;
import dev.klamm.metadata.InternalTopic;
import dev.klamm.testing.AclCluster;
import dev.klamm.testing.BrokerProcess;
import dev.klamm.testing.ChildProcess;
import dev.klamm.testing.Clients;
import dev.klamm.testing.ClusterPlan;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.znode.CounterZnode;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three processes lose their ZooKeeper, or move to another, and rebuild it with {@code klamm restore}. */
@Tag("faults")
class RestoreIT {
    private static final String CONNECT = "zookeeper.connect";
    private static final String ENSEMBLE = "zookeeper.embedded.servers";

    @TempDir
    Path root;

    private final Map<Integer, BrokerProcess> brokers = new TreeMap<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private ClusterPlan plan;
    private Clients clients;
    private Admin admin;

    @AfterEach
    void endEverything() {
        brokers.values().forEach(BrokerProcess::close);
        opened.forEach(each -> Utils.closeQuietly(each, "a client or a server"));
    }

    @Test
    void allOfZooKeeperIsLostUnderLoad() throws Exception {
        plan(Map.of(
                "authorizer.class.name", "kafka.security.authorizer.AclAuthorizer",
                "super.users", "User:ANONYMOUS",
                "unclean.leader.election.enable", "true",
                "remote.log.storage.system.enable", "true",
                "remote.log.storage.uri",
                        Files.createDirectory(root.resolve("store")).toUri().toString(),
                "remote.log.manager.task.interval.ms", "100",
                "log.retention.check.interval.ms", "50"));
        start(1, 2, 3);
        AclBinding acl = AclCluster.acl(AclPermissionType.ALLOW, "alice", AclOperation.READ, ResourceType.TOPIC, "a-");
        done(admin.createAcls(List.of(acl)).all());
        var password = new UserScramCredentialUpsertion(
                "alice", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), "of this test");
        done(admin.alterUserScramCredentials(List.of(password)).all());
        clients.createTopic(TransferChecker.TOPIC, TransferChecker.ACCOUNTS, 3);
        clients.createTopic(new NewTopic("tiered", 1, (short) 3)
                .configs(Map.of(
                        "remote.storage.enable", "true", "local.retention.bytes", "1", "segment.bytes", "4096")));
        var checker = open(new TransferChecker(plan.bootstrapServers()));
        Queue<String> violations = new ConcurrentLinkedQueue<>();
        var transfers = open(new TransferProducer(
                checker,
                open(clients.consumer(Map.of("group.id", "g"))).groupMetadata(),
                plan.bootstrapServers(),
                60_000,
                violations::add));
        List<String> tiered = new ArrayList<>();
        writeUntilUploaded(tiered);
        awaitCopies(copy -> copy.topics().containsKey(InternalTopic.CONSUMER_OFFSETS)
                && !MetadataCopy.below(ZnodePaths.TIER, copy.znodes()).isEmpty());
        Map<Integer, byte[]> earlierCopies = readCopies();
        writeUntilUploaded(tiered);
        await().atMost(Clients.TIMEOUT).until(() -> transfers.commits() > 10);

        brokers.values().forEach(BrokerProcess::kill);
        for (int id : plan.ids()) {
            LocalCluster.delete(plan.logDir(id).resolve(BrokerConfig.ZOOKEEPER_FOLDER));
            // So that every copy is sure to name a manifest that has been deleted since.
            Files.write(copyOf(id), earlierCopies.get(id));
            restore(id);
        }
        long commits = transfers.commits();
        start(1, 2, 3);

        await().atMost(Clients.TIMEOUT).until(() -> transfers.commits() > commits + 10);
        transfers.close();
        open(clients.producer(Map.of("transactional.id", transfers.id))).initTransactions();
        for (TopicPartition account : TransferChecker.PARTITIONS) {
            long end = offsetOf(account, OffsetSpec.latest());
            await().atMost(Clients.TIMEOUT).pollInSameThread().until(() -> {
                checker.read();
                return checker.hasReadUpTo(account, end);
            });
        }
        checker.verify();
        assertThat(violations).isEmpty();
        assertThat(done(admin.listConsumerGroupOffsets("g", new ListConsumerGroupOffsetsOptions().requireStable(true))
                                .partitionsToOffsetAndMetadata())
                        .get(TransferChecker.PROGRESS)
                        .offset())
                .isEqualTo(checker.lastTransferOf("g"));
        writeUntilUploaded(tiered);
        assertThat(clients.read("tiered", 0)).isEqualTo(tiered);
        assertThat(done(admin.describeAcls(AclBindingFilter.ANY).values())).containsExactly(acl);
        assertThat(done(admin.describeUserScramCredentials().users())).containsExactly("alice");
    }

    @Test
    void aBackupFromBeforeMovesAndDeletionsGivesWayToTheDisks() throws IOException {
        plan(Map.of());
        start(1, 2, 3);
        for (String topic : List.of("moved", "deleted", "recreated", "raised")) {
            clients.createTopic(new NewTopic(topic, Map.of(0, List.of(1))).configs(Map.of("retention.ms", "3600000")));
            clients.write(topic, 0, List.of("first"));
        }
        Path backup = root.resolve("backup");
        klamm(List.of("backup", backup.toString(), "--bootstrap-server", plan.bootstrapServers()));

        var target = Optional.of(new NewPartitionReassignment(List.of(2, 3)));
        done(admin.alterPartitionReassignments(Map.of(new TopicPartition("moved", 0), target))
                .all());
        done(admin.createPartitions(Map.of("raised", NewPartitions.increaseTo(2)))
                .all());
        done(admin.deleteTopics(List.of("deleted", "recreated")).all());
        await().atMost(Clients.TIMEOUT)
                .until(() -> Stream.of("moved-0", "deleted-0")
                        .noneMatch(name -> Files.exists(plan.logDir(1).resolve(name))));
        clients.createTopic(new NewTopic("recreated", Map.of(0, List.of(3))));
        clients.createTopic("later", 1, 3);
        List.of("moved", "recreated", "later").forEach(topic -> clients.write(topic, 0, List.of("second")));
        clients.write("raised", 1, List.of("second"));

        brokers.values().forEach(BrokerProcess::kill);
        for (int id : plan.ids()) {
            Files.deleteIfExists(copyOf(id));
        }
        restore(1, "--brokers", "1,2,3");
        restore(2, "--from", backup.toString(), "--brokers", "1,2,3");
        restore(3, "--brokers", "1,2,3");
        start(1, 2, 3);

        assertThat(clients.read("moved", 0)).containsExactly("first", "second");
        assertThat(clients.read("recreated", 0)).containsExactly("second");
        assertThat(clients.read("later", 0)).containsExactly("second");
        assertThat(clients.read("raised", 0)).containsExactly("first");
        assertThat(clients.read("raised", 1)).containsExactly("second");
        assertThat(done(admin.listTopics().names())).containsExactlyInAnyOrder("moved", "recreated", "raised", "later");
        assertThat(replicasOf("moved")).containsExactlyInAnyOrder(2, 3);
        assertThat(List.of("raised", "later"))
                .allMatch(topic -> retentionOf(topic).equals("-1"));
    }

    @Test
    void runningBrokersKeepTheirCopiesFromAnEmptyZooKeeperAndRebuildItWithAnEmptyBroker() throws IOException {
        int port = Ports.free();
        try (var lost = EmbeddedZooKeeper.startStandalone(root.resolve("lost"), port)) {
            plan(Map.of(CONNECT, lost.connectString() + "/klamm", "zookeeper.session.timeout.ms", "4000"));
            start(1, 2, 3);
            clients.createTopic(
                    new NewTopic("t", Map.of(0, List.of(3, 2, 1))).configs(Map.of("retention.ms", "7200000")));
            clients.write("t", 0, List.of("first"));
            awaitCopies(copy -> copy.topics().containsKey("t"));
        }
        open(EmbeddedZooKeeper.startStandalone(root.resolve("empty"), port));
        for (int id : plan.ids()) {
            assertThat(brokers.get(id).awaitExit()).isOne();
            assertThat(brokers.get(id).output()).contains("klamm restore");
            assertThat(MetadataCopy.read(copyOf(id)).topics()).containsKey("t");
        }

        LocalCluster.delete(plan.logDir(3));
        Files.createDirectory(plan.logDir(3));
        restore(1);
        restore(2);
        restore(3, "--trust-retention");
        start(1, 2, 3);

        assertThat(clients.read("t", 0)).containsExactly("first");
        assertThat(replicasOf("t")).containsExactly(3, 2, 1);
        assertThat(retentionOf("t")).isEqualTo("7200000");
    }

    /** Broker 3 alone has the last record, and is the last to start. */
    @Test
    void aRebuildOfAnOlderZooKeeperIsKilledHalfWayAndRepeated() throws Exception {
        String connect = startExternalZooKeeper();
        plan(Map.of(CONNECT, connect));
        start(1, 2, 3);
        var zooKeeper = open(new ZooKeeperProbe(connect));
        clients.createTopic(new NewTopic("t", Map.of(0, List.of(1, 2, 3))).configs(Map.of("min.insync.replicas", "1")));
        clients.write("t", 0, List.of("first"));
        int quotas = 20_000; // They make a rebuild last long enough to be interrupted.
        for (int from = 0; from < quotas; from += 1000) {
            zooKeeper.write(IntStream.range(from, from + 1000)
                    .mapToObj(number -> Write.create(ZnodePaths.config("clients", "c" + number)))
                    .toArray(Write[]::new));
        }
        brokers.get(1).terminate();
        brokers.get(2).terminate();
        clients.write("t", 0, List.of("second"));
        brokers.get(3).terminate();
        zooKeeper.write(Write.set(ZnodePaths.counter(3), new CounterZnode(1).toBytes(), Write.ANY_VERSION));
        assertRefused(3, "older than the log directories", "klamm restore");

        plan.ids().forEach(this::restore);
        var rebuilding = new CountDownLatch(1);
        zooKeeper.call(client -> Future.succeededFuture(client.watch(ZnodePaths.topic("t"), rebuilding::countDown)));
        launch(1, 2);
        await().atMost(Clients.TIMEOUT).until(() -> brokers.get(1).output().contains("waits for the brokers [3]"));
        launch(3);
        assertThat(rebuilding.await(Clients.TIMEOUT.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        brokers.get(3).kill();
        brokers.values().forEach(BrokerProcess::kill);
        assertThat(zooKeeper.get(ZnodePaths.CLUSTER_ID))
                .as("the id of a half-restored cluster")
                .isEmpty();

        Map<String, String> newcomer = new HashMap<>(plan.settings(1));
        newcomer.putAll(
                Map.of("broker.id", "4", "log.dirs", root.resolve("empty").toString()));
        BrokerProcess empty = open(BrokerProcess.launch(newcomer));
        assertThat(empty.awaitExit()).isOne();
        assertThat(empty.output()).contains("A restore has begun");
        restore(2);
        start(1, 2, 3);

        assertThat(clients.read("t", 0)).containsExactly("first", "second");
        assertThat(zooKeeper.children(ZnodePaths.CONFIG + "/clients")).hasSize(quotas);
        assertThat(CopyFiles.in(plan.logDir(3)))
                .anyMatch(file -> file.getFileName().toString().startsWith(CopyFiles.REPLACED));
    }

    @Test
    void theOthersGoOnWithoutABrokerThatIsGoneAndItMayStillReturn() throws IOException {
        plan(Map.of());
        start(1, 2, 3);
        clients.createTopic(new NewTopic("shared", Map.of(0, List.of(3, 1, 2))));
        clients.createTopic(new NewTopic("own", Map.of(0, List.of(3))));
        List.of("shared", "own").forEach(topic -> clients.write(topic, 0, List.of("first")));
        awaitCopies(copy -> copy.topics().containsKey("own"));
        brokers.values().forEach(BrokerProcess::kill);

        String withoutThird = plan.settings(1).get(ENSEMBLE).replaceFirst(",3@.*", "");
        plan.ids().forEach(id -> plan.settings(id).put(ENSEMBLE, withoutThird));
        restore(1, "--brokers", "1,2");
        restore(2);
        start(1, 2);
        clients.write("shared", 0, List.of("second"));
        assertThat(clients.read("shared", 0)).containsExactly("first", "second");
        assertThat(replicasOf("shared")).containsExactly(1, 2);
        assertThat(retentionOf("shared")).isEqualTo("-1");

        Path previous = CopyFiles.previous(plan.logDir(3), CopyFiles.stampOf(copyOf(3)));
        restore(3);
        start(3);
        assertThat(MetadataCopy.readWhole(previous).topics()).containsKey("own");
        assertThat(clients.read("own", 0)).containsExactly("first");
        await().atMost(Clients.TIMEOUT).until(() -> replicasOf("shared").contains(3));
        assertThat(clients.read("shared", 0)).containsExactly("first", "second");
    }

    @Test
    void aClusterMovesFromAnExternalZooKeeperToTheEmbeddedOneInWhateverOrder() {
        String connect = startExternalZooKeeper();
        plan(Map.of());
        String ensemble = plan.settings(1).get(ENSEMBLE);
        plan.ids().forEach(id -> useZooKeeper(id, CONNECT, connect));
        start(1, 2, 3);
        clients.createTopic("t", 1, 3);
        clients.write("t", 0, List.of("first"));

        // Broker 1 goes ahead, while the others change the metadata in the old ZooKeeper.
        brokers.get(1).terminate();
        useZooKeeper(1, ENSEMBLE, ensemble);
        restore(1);
        useZooKeeper(1, CONNECT, connect);
        assertRefused(1, "klamm restore was run for the ZooKeeper \"embedded\"");
        useZooKeeper(1, ENSEMBLE, ensemble);
        launch(1);
        clients.createTopic(new NewTopic("later", 1, (short) 2).configs(Map.of("retention.ms", "7200000")));
        clients.write("t", 0, List.of("second"));
        for (int id : List.of(2, 3)) {
            brokers.get(id).terminate();
            useZooKeeper(id, ENSEMBLE, ensemble);
            restore(id);
        }
        start(2, 3);
        brokers.get(1).awaitBanner();

        assertThat(clients.read("t", 0)).containsExactly("first", "second");
        assertThat(retentionOf("later")).isEqualTo("7200000");
        brokers.get(3).kill();
        useZooKeeper(3, CONNECT, connect);
        assertRefused(3, "older than the log directories");

        // A restore of one broker alone, beside a cluster that runs, changes nothing.
        useZooKeeper(3, ENSEMBLE, ensemble);
        plan.settings(3).put("zookeeper.session.timeout.ms", "4000");
        restore(3);
        start(3);
        assertThat(brokers.get(3).output()).contains("Nothing is restored");
        assertThat(clients.read("t", 0)).containsExactly("first", "second");
    }

    private void plan(Map<String, String> overrides) {
        plan = new ClusterPlan(root, 3, overrides);
        clients = new Clients(plan.bootstrapServers());
        admin = open(clients.admin());
    }

    private String startExternalZooKeeper() {
        return open(EmbeddedZooKeeper.startStandalone(root.resolve("external"), 0))
                        .connectString() + "/klamm";
    }

    private void useZooKeeper(int id, String key, String value) {
        plan.settings(id).keySet().removeAll(List.of(CONNECT, ENSEMBLE));
        plan.settings(id).put(key, value);
    }

    private void launch(int... ids) {
        IntStream.of(ids).forEach(id -> brokers.put(id, BrokerProcess.launch(plan.settings(id))));
    }

    private void start(int... ids) {
        launch(ids);
        IntStream.of(ids).forEach(id -> brokers.get(id).awaitBanner());
        long running = brokers.values().stream().filter(BrokerProcess::isAlive).count();
        await().atMost(Clients.TIMEOUT)
                .until(() -> done(admin.describeCluster().nodes()).size() == running);
    }

    private void assertRefused(int id, String... words) {
        launch(id);
        assertThat(brokers.get(id).awaitExit()).isOne();
        assertThat(brokers.get(id).output()).contains(words);
    }

    private void restore(int id, String... options) {
        List<String> words = new ArrayList<>(List.of("restore", "--yes"));
        words.addAll(BrokerProcess.overrides(plan.settings(id)));
        words.addAll(List.of(options));
        klamm(words);
    }

    private static void klamm(List<String> words) {
        List<String> command = new ArrayList<>(List.of(ChildProcess.JAVA, "-XX:TieredStopAtLevel=1"));
        command.addAll(BrokerProcess.program());
        command.addAll(words);
        ChildProcess.run(Path.of("").toAbsolutePath(), Map.of(), command);
    }

    /** Writes on until the first of the new records is in the remote tier alone. */
    private void writeUntilUploaded(List<String> written) {
        int first = written.size();
        await().atMost(Clients.TIMEOUT).pollInSameThread().until(() -> {
            String value = written.size() + "x".repeat(3000);
            clients.write("tiered", 0, List.of(value));
            written.add(value);
            return offsetOf(new TopicPartition("tiered", 0), OffsetSpec.earliestLocal()) > first;
        });
    }

    private Path copyOf(int id) {
        return plan.logDir(id).resolve(CopyFiles.CURRENT);
    }

    private void awaitCopies(Predicate<MetadataCopy> condition) {
        plan.ids()
                .forEach(id -> await().atMost(Clients.TIMEOUT)
                        .ignoreExceptionsInstanceOf(IOException.class)
                        .until(() -> condition.test(MetadataCopy.read(copyOf(id)))));
    }

    private Map<Integer, byte[]> readCopies() throws IOException {
        Map<Integer, byte[]> copies = new HashMap<>();
        for (int id : plan.ids()) {
            copies.put(id, Files.readAllBytes(copyOf(id)));
        }
        return copies;
    }

    private long offsetOf(TopicPartition partition, OffsetSpec query) {
        return done(admin.listOffsets(Map.of(partition, query)).partitionResult(partition))
                .offset();
    }

    private List<Integer> replicasOf(String topic) {
        return done(admin.describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .partitions()
                .get(0)
                .replicas()
                .stream()
                .map(Node::id)
                .toList();
    }

    private String retentionOf(String topic) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return done(admin.describeConfigs(List.of(resource)).all())
                .get(resource)
                .get("retention.ms")
                .value();
    }

    private <T extends AutoCloseable> T open(T resource) {
        opened.push(resource);
        return resource;
    }
}
