package dev.klamm.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.klamm.log.io.FileOps;
import dev.klamm.testing.Clients;
import dev.klamm.testing.LocalCluster;
import dev.klamm.testing.Ports;
import dev.klamm.testing.ZooKeeperProbe;
import dev.klamm.zookeeper.server.EmbeddedZooKeeper;
import dev.klamm.zookeeper.znode.Write;
import dev.klamm.zookeeper.znode.ZnodePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The copies of a real broker with two log directories, on a ZooKeeper of the test's. */
class MetadataCopierTest {
    @TempDir
    Path root;

    private final int port = Ports.free();
    private EmbeddedZooKeeper zooKeeper;
    private LocalCluster cluster;
    private Path first;
    private Path second;

    @BeforeEach
    void plan() {
        zooKeeper = EmbeddedZooKeeper.startStandalone(root.resolve("zookeeper"), port);
        first = root.resolve("a").resolve(CopyFiles.CURRENT);
        second = root.resolve("b").resolve(CopyFiles.CURRENT);
        cluster = LocalCluster.planned(
                1,
                Map.of(
                        "zookeeper.connect",
                        zooKeeper.connectString() + "/chroot",
                        "log.dirs",
                        first.getParent() + "," + second.getParent()));
    }

    @AfterEach
    void stop() {
        cluster.close();
        zooKeeper.close();
    }

    @Test
    void aChangeIsAppendedWhileADamagedCopyIsWrittenAnew() throws IOException {
        cluster.startAll();
        cluster.clients().createTopic("early", 1, 1);
        awaitCopy(second, copy -> copy.topics().containsKey("early"));
        byte[] before = Files.readAllBytes(first);

        Files.write(second, new byte[(int) Files.size(second)]);
        cluster.clients().createTopic("late", 1, 1);

        awaitCopy(second, copy -> copy.topics().keySet().equals(Set.of("early", "late")));
        awaitCopy(first, copy -> copy.znodes().containsKey(ZnodePaths.topicConfig("late")));
        assertThat(Files.readAllBytes(first)).startsWith(before);
    }

    @Test
    void aDirectoryThatCannotBeWrittenFailsAloneAndACleanStopLeavesTheOtherCurrent() throws IOException {
        cluster.startAll();
        Path obstacle = Files.createDirectories(
                FileOps.withSuffix(first, FileOps.TEMPORARY).resolve("not empty"));
        cluster.clients().createTopic("last", 1, 1);

        cluster.stopBroker(1);

        assertThat(obstacle).exists();
        assertThat(MetadataCopy.readWhole(second).topics()).containsOnlyKeys("last");
    }

    @Test
    void aPlanIsCopiedWithWhatItNeedsToTakeItsThrottleBack() {
        cluster.startAll();
        awaitCopy(first, copy -> true);
        String topics = ZnodePaths.planThrottles(ZnodePaths.TOPIC_ENTITIES);
        List<String> paths = List.of(
                ZnodePaths.PLAN, topics, topics + "/a", ZnodePaths.PLAN_PARTS, ZnodePaths.PLAN_PARTS + "/000000");

        try (var probe = new ZooKeeperProbe(zooKeeper.connectString() + "/chroot")) {
            paths.forEach(path -> probe.write(Write.create(path)));
        }

        awaitCopy(first, copy -> copy.znodes().keySet().containsAll(paths));
    }

    @Test
    void theSettingsOfGroupsAndOfClientsMetricsAreCopiedFromTheFirstOn() {
        cluster.startAll();
        awaitCopy(first, copy -> true);
        List<String> paths = List.of(
                "/config/groups", "/config/groups/jobs", "/config/client-metrics", "/config/client-metrics/all");

        try (var probe = new ZooKeeperProbe(zooKeeper.connectString() + "/chroot")) {
            paths.forEach(path -> probe.write(Write.create(path)));
        }

        awaitCopy(first, copy -> copy.znodes().keySet().containsAll(paths));
    }

    /** The change is made through another port, so that no watch of the broker's can see it. */
    @Test
    void aChangeWhileTheBrokerIsDisconnectedIsNotMissed() {
        cluster.startAll();
        awaitCopy(first, copy -> true);
        zooKeeper.close();
        try (var elsewhere = EmbeddedZooKeeper.startStandalone(root.resolve("zookeeper"), 0);
                var probe = new ZooKeeperProbe(elsewhere.connectString() + "/chroot")) {
            probe.write(Write.create(ZnodePaths.config("clients", "unseen")));
        }
        zooKeeper = EmbeddedZooKeeper.startStandalone(root.resolve("zookeeper"), port);

        awaitCopy(first, copy -> copy.znodes().containsKey(ZnodePaths.config("clients", "unseen")));
    }

    @Test
    void aCopyThatIsNewerThanZooKeeperOrOfAnotherClusterIsKept() throws IOException {
        cluster.startAll();
        String clusterId = cluster.broker(1).identity().clusterId();
        cluster.stopBroker(1);
        var newer = new CopyStamp(clusterId, 1, 1, 1, List.of(), List.of(new CopyStamp.BrokerCounter(1, 1_000_000)));
        var foreign = new CopyStamp("other", 2, 1, 1, List.of(), List.of());
        new MetadataCopy(newer, new TreeMap<>()).writeTo(first);
        new MetadataCopy(foreign, new TreeMap<>()).writeTo(second);

        cluster.startAll();
        cluster.stopBroker(1);

        assertThat(CopyFiles.stampOf(CopyFiles.kept(first.getParent(), newer))).isEqualTo(newer);
        assertThat(CopyFiles.stampOf(CopyFiles.kept(second.getParent(), foreign)))
                .isEqualTo(foreign);
        assertThat(CopyFiles.stampOf(second).clusterId()).isEqualTo(clusterId);
    }

    @Test
    void aCopyWithAChangeThatZooKeeperLacksIsKeptThoughItsCountersAddUpToLess() throws IOException {
        cluster.startAll();
        String clusterId = cluster.broker(1).identity().clusterId();
        cluster.stopBroker(1);
        var forked = new CopyStamp(clusterId, 1, 1, 1, List.of(), List.of(new CopyStamp.BrokerCounter(2, 1)));
        new MetadataCopy(forked, new TreeMap<>()).writeTo(first);

        cluster.startAll();
        cluster.stopBroker(1);

        assertThat(CopyFiles.stampOf(CopyFiles.kept(first.getParent(), forked))).isEqualTo(forked);
    }

    @Test
    void aCopysTimeFollowsTheCheckpointsWithNoChangeOfMetadataAndWithNoZooKeeper() throws IOException {
        cluster.startAll();
        awaitCopy(first, copy -> true);
        Path checkpoint = first.resolveSibling("replication-offset-checkpoint");
        Files.write(checkpoint, List.of("0", "0"));
        awaitFirstCopyAsLateAs(checkpoint);

        zooKeeper.close();
        Files.setLastModifiedTime(first, FileTime.fromMillis(1000));
        awaitFirstCopyAsLateAs(checkpoint);
        zooKeeper = EmbeddedZooKeeper.startStandalone(root.resolve("zookeeper"), port);
    }

    private void awaitFirstCopyAsLateAs(Path other) {
        await().atMost(Clients.TIMEOUT)
                .untilAsserted(() -> assertThat(first.toFile().lastModified())
                        .isGreaterThanOrEqualTo(other.toFile().lastModified()));
    }

    private static void awaitCopy(Path file, Predicate<MetadataCopy> condition) {
        await().atMost(Clients.TIMEOUT)
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> condition.test(MetadataCopy.readWhole(file)));
    }
}
